# Three nodes of NATS, three servers and two gateways. This has not run on a Kubernetes cluster:
# containers.md says what was checked, and how to make the image and the Secret `garrison`.

apiVersion: v1
kind: Service
metadata:
  name: garrison-nats
spec:
  clusterIP: None
  publishNotReadyAddresses: true # no node is ready until it has found the others
  selector: { app: garrison-nats }
  ports:
    - { name: client, port: 4222 }
    - { name: routes, port: 6222 }
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: garrison-nats
spec:
  serviceName: garrison-nats
  replicas: 3
  podManagementPolicy: Parallel # the first cannot become ready alone
  selector:
    matchLabels: { app: garrison-nats }
  template:
    metadata:
      labels: { app: garrison-nats }
    spec:
      enableServiceLinks: false
      automountServiceAccountToken: false
      securityContext: { runAsNonRoot: true, runAsUser: 10001, fsGroup: 10001 }
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: { app: garrison-nats }
      containers:
        - name: nats
          image: nats:2.11-alpine
          args:
            - --name=$(POD)
            - --jetstream
            - --store_dir=/data
            - --addr=0.0.0.0
            - --port=4222
            - --http_port=8222
            - --user=garrison
            - --pass=$(PASSWORD)
            - --no_advertise # clients have the nodes' names, which outlast their addresses
            - --cluster_name=garrison
            - --cluster=nats://garrison:$(PASSWORD)@0.0.0.0:6222
            - "--routes=\
              nats://garrison:$(PASSWORD)@garrison-nats-0.garrison-nats:6222,\
              nats://garrison:$(PASSWORD)@garrison-nats-1.garrison-nats:6222,\
              nats://garrison:$(PASSWORD)@garrison-nats-2.garrison-nats:6222"
          env:
            - name: POD
              valueFrom: { fieldRef: { fieldPath: metadata.name } }
            - name: PASSWORD
              valueFrom: { secretKeyRef: { name: garrison, key: NATS_PASSWORD } }
          readinessProbe:
            httpGet: { path: /healthz, port: 8222 }
          livenessProbe: # /healthz also fails while there is no leader, which a restart does not mend
            httpGet: { path: /varz, port: 8222 }
            initialDelaySeconds: 30
            timeoutSeconds: 5
          resources:
            requests: { cpu: 100m, memory: 128Mi }
          securityContext:
            allowPrivilegeEscalation: false
            capabilities: { drop: [ALL] }
          volumeMounts:
            - { name: data, mountPath: /data }
  volumeClaimTemplates:
    - metadata: { name: data }
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests: { storage: 2Gi }
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: garrison-nats
spec:
  maxUnavailable: 1 # JetStream needs two of the three
  selector:
    matchLabels: { app: garrison-nats }
---
apiVersion: v1
kind: Service
metadata:
  name: garrison-server
spec:
  clusterIP: None
  # A server that is draining, or is not ready for more clients, still has worlds to be reached.
  publishNotReadyAddresses: true
  selector: { app: garrison-server }
  ports:
    - { name: game, port: 7700 }
    - { name: http, port: 7701 }
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: garrison-server
spec:
  serviceName: garrison-server
  replicas: 3
  podManagementPolicy: Parallel # a server that cannot start must not keep the others' worlds down
  minReadySeconds: 10 # so that it has joined, before an update drains the next into it
  selector:
    matchLabels: { app: garrison-server }
  template:
    metadata:
      labels: { app: garrison-server }
    spec:
      # Kubernetes would set GARRISON_PORT, GARRISON_NATS_PORT and more, after the Services' names.
      enableServiceLinks: false
      automountServiceAccountToken: false
      terminationGracePeriodSeconds: 150 # two tries of 60 s to drain, and then 30 s to save
      securityContext: { runAsNonRoot: true, runAsUser: 10001, fsGroup: 10001 }
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: { app: garrison-server }
      containers:
        - name: server
          image: garrison:0.2.0
          args:
            - serve
            - outpost
            - --name=$(POD)
            - --advertise=$(POD).garrison-server
            - --host=0.0.0.0
            - --data=/data
          envFrom:
            - secretRef: { name: garrison }
          env:
            - name: POD
              valueFrom: { fieldRef: { fieldPath: metadata.name } }
            - name: GARRISON_NATS
              value: "\
                nats://garrison:$(NATS_PASSWORD)@garrison-nats-0.garrison-nats:4222,\
                nats://garrison:$(NATS_PASSWORD)@garrison-nats-1.garrison-nats:4222,\
                nats://garrison:$(NATS_PASSWORD)@garrison-nats-2.garrison-nats:4222"
          startupProbe: # it recovers its worlds first
            httpGet: { path: /healthz, port: 7701 }
            periodSeconds: 2
            failureThreshold: 150
          livenessProbe:
            httpGet: { path: /healthz, port: 7701 }
            timeoutSeconds: 5
          readinessProbe:
            httpGet: { path: /readyz, port: 7701 }
            timeoutSeconds: 5
          lifecycle:
            # `send` joins this server's first world. If that is gone, it asks through a gateway.
            # Worlds that cannot move are saved in the volume, and wait for the pod to come back.
            preStop:
              exec:
                command:
                  - sh
                  - -c
                  - |
                    export GARRISON_TOKEN="$GARRISON_ADMIN_TOKEN"
                    timeout 60 garrison send drain "server=$POD" --to 127.0.0.1:7700 ||
                      timeout 60 garrison send drain "server=$POD" --to garrison:7700 ||
                      true
          resources:
            requests: { cpu: "1", memory: 512Mi }
          securityContext:
            allowPrivilegeEscalation: false
            capabilities: { drop: [ALL] }
          volumeMounts:
            - { name: data, mountPath: /data }
  volumeClaimTemplates:
    - metadata: { name: data }
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests: { storage: 5Gi }
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: garrison-server
spec:
  maxUnavailable: 1 # so that there is a server to drain into
  selector:
    matchLabels: { app: garrison-server }
---
apiVersion: v1
kind: Service
metadata:
  name: garrison
spec:
  selector: { app: garrison-gateway }
  ports:
    - { name: game, port: 7700 }
    - { name: http, port: 7701 }
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: garrison-gateway
spec:
  replicas: 2
  selector:
    matchLabels: { app: garrison-gateway }
  template:
    metadata:
      labels: { app: garrison-gateway }
    spec:
      enableServiceLinks: false
      automountServiceAccountToken: false
      securityContext: { runAsNonRoot: true, runAsUser: 10001 }
      containers:
        - name: gateway
          image: garrison:0.2.0
          args: [gateway, --host=0.0.0.0]
          envFrom:
            - secretRef: { name: garrison }
          env:
            - name: GARRISON_NATS
              value: "\
                nats://garrison:$(NATS_PASSWORD)@garrison-nats-0.garrison-nats:4222,\
                nats://garrison:$(NATS_PASSWORD)@garrison-nats-1.garrison-nats:4222,\
                nats://garrison:$(NATS_PASSWORD)@garrison-nats-2.garrison-nats:4222"
          startupProbe:
            httpGet: { path: /healthz, port: 7701 }
            periodSeconds: 2
            failureThreshold: 30
          livenessProbe:
            httpGet: { path: /healthz, port: 7701 }
            timeoutSeconds: 5
          readinessProbe:
            httpGet: { path: /readyz, port: 7701 }
            timeoutSeconds: 5
          resources:
            requests: { cpu: 500m, memory: 256Mi }
          securityContext:
            allowPrivilegeEscalation: false
            capabilities: { drop: [ALL] }
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: garrison-gateway
spec:
  maxUnavailable: 1
  selector:
    matchLabels: { app: garrison-gateway }
