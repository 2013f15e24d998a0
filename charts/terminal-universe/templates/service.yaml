# For /metrics. The store listens on the pod's loopback alone, and is reached by a port-forward.
apiVersion: v1
kind: Service
metadata:
  {{- include "tu.metadata" . | nindent 2 }}
spec:
  selector:
    {{- include "tu.selector" . | nindent 4 }}
  ports:
    - name: http
      port: 8080
      targetPort: http
