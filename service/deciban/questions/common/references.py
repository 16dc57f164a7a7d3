"""The publications that reports cite."""

AITKEN_TARONI = (
    "Aitken, C. and Taroni, F. (2004). Statistics and the Evaluation of Evidence for Forensic Scientists, "
    "2nd edition. Wiley."
)
ALTHAM = "Altham, P. M. E. (1971). The analysis of matched proportions. Biometrika 58, 561–576."
ARMITAGE_ET_AL = (
    "Armitage, P., McPherson, C. K. and Rowe, B. C. (1969). Repeated significance tests on accumulating data. "
    "Journal of the Royal Statistical Society A 132, 235–244."
)
BROWN_CAI_DASGUPTA = (
    "Brown, L. D., Cai, T. T. and DasGupta, A. (2001). Interval estimation for a binomial proportion. "
    "Statistical Science 16, 101–133."
)
GELMAN_CARPENTER = (
    "Gelman, A. and Carpenter, B. (2020). Bayesian analysis of tests with unknown specificity and sensitivity. "
    "Journal of the Royal Statistical Society C 69, 1269–1283."
)
GELMAN_ET_AL = (
    "Gelman, A., Carlin, J. B., Stern, H. S., Dunson, D. B., Vehtari, A. and Rubin, D. B. (2013). "
    "Bayesian Data Analysis, 3rd edition. CRC Press."
)
GELMAN_VARIANCE = (
    "Gelman, A. (2006). Prior distributions for variance parameters in hierarchical models. "
    "Bayesian Analysis 1, 515–534."
)
HOWARD_ET_AL = (
    "Howard, S. R., Ramdas, A., McAuliffe, J. and Sekhon, J. (2021). Time-uniform, nonparametric, "
    "nonasymptotic confidence sequences. Annals of Statistics 49, 1055–1080."
)
KASS_RAFTERY = (
    "Kass, R. E. and Raftery, A. E. (1995). Bayes factors. "
    "Journal of the American Statistical Association 90, 773–795."
)
LINDON_MALEK = (
    "Lindon, M. and Malek, A. (2022). Anytime-valid inference for multinomial count data. arXiv:2011.03567."
)
RAO_SCOTT = (
    "Rao, J. N. K. and Scott, A. J. (1992). A simple method for the analysis of clustered binary data. "
    "Biometrics 48, 577–585."
)
ROGAN_GLADEN = (
    "Rogan, W. J. and Gladen, B. (1978). Estimating prevalence from the results of a screening test. "
    "American Journal of Epidemiology 107, 71–76."
)
SCHOENBRODT_WAGENMAKERS = (
    "Schönbrodt, F. D. and Wagenmakers, E.-J. (2018). Bayes factor design analysis: planning for compelling "
    "evidence. Psychonomic Bulletin & Review 25, 128–142."
)
