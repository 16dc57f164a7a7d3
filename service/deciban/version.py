"""The one place that the version is written. The build reads it from here."""

VERSION = "0.2.0"
