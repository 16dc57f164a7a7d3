apiVersion: apps/v1
kind: Deployment
metadata:
  name: deciban
  labels: &labels
    app.kubernetes.io/name: deciban
spec:
  # The autoscaler owns the number of replicas.
  selector:
    matchLabels: *labels
  strategy:
    rollingUpdate:
      maxUnavailable: 0
      maxSurge: 1
  template:
    metadata:
      labels: *labels
      annotations:
        prometheus.io/scrape: "true"
        prometheus.io/port: "8000"
    spec:
      # Otherwise Kubernetes sets DECIBAN_PORT to the address of the Service of that name.
      enableServiceLinks: false
      automountServiceAccountToken: false
      # The drain, then the longest that a request may wait and run.
      terminationGracePeriodSeconds: 85
      securityContext:
        runAsNonRoot: true
        seccompProfile:
          type: RuntimeDefault
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: *labels
      containers:
        - name: deciban
          # Build the image, push it to your registry, and name it here.
          image: registry.example/deciban:0.2.0
          ports:
            - name: http
              containerPort: 8000
          env:
            - name: DECIBAN_DRAIN_SECONDS
              value: "10"
            - name: DECIBAN_API_KEYS
              valueFrom:
                secretKeyRef:
                  name: deciban
                  key: api-keys
                  optional: true
          resources:
            requests:
              cpu: "1"
              # It holds about 300 MiB at rest, and keeps itself under 1.5 GiB whatever it is sent.
              memory: 1536Mi
            limits:
              memory: 2Gi
          startupProbe:
            httpGet: { path: /healthz, port: http }
            periodSeconds: 1
            failureThreshold: 30
          readinessProbe:
            httpGet: { path: /readyz, port: http }
            periodSeconds: 2
            failureThreshold: 2
          livenessProbe:
            httpGet: { path: /healthz, port: http }
            periodSeconds: 10
            timeoutSeconds: 3
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          volumeMounts:
            - name: tmp
              mountPath: /tmp
      volumes:
        - name: tmp
          emptyDir:
            sizeLimit: 16Mi
