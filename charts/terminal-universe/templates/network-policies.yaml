{{- $network := .Values.sandbox.network }}
{{- range include "tu.namespaces" . | fromJsonArray }}
---
# Policies add up: this one closes everything, and the next opens what a sandbox with a network may reach.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: {{ include "tu.watchedName" $ }}.closed
  namespace: {{ quote . }}
  labels:
    {{- include "tu.labels" $ | nindent 4 }}
  annotations:
    helm.sh/resource-policy: keep # sandboxes can outlive an uninstall
spec:
  podSelector:
    matchLabels:
      app.kubernetes.io/name: terminal-universe-sandbox
  policyTypes: [Ingress, Egress]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: {{ include "tu.watchedName" $ }}.internet
  namespace: {{ quote . }}
  labels:
    {{- include "tu.labels" $ | nindent 4 }}
spec:
  podSelector:
    matchLabels:
      app.kubernetes.io/name: terminal-universe-sandbox
      terminaluniverse.dev/network: "on"
  policyTypes: [Egress]
  egress:
    - to:
        - namespaceSelector:
            matchLabels:
              kubernetes.io/metadata.name: kube-system
          podSelector:
            matchLabels:
              k8s-app: kube-dns
      ports:
        - {protocol: UDP, port: 53}
        - {protocol: TCP, port: 53}
    - to:
        - ipBlock:
            cidr: 0.0.0.0/0
            except:
              - 0.0.0.0/8
              - 10.0.0.0/8
              - 100.64.0.0/10 # carrier-grade NAT, and many pod networks
              - 127.0.0.0/8
              - 168.63.129.16/32 # Azure's host agent
              - 169.254.0.0/16 # link-local, where clouds serve a node's credentials
              - 172.16.0.0/12
              - 192.0.0.0/24
              - 192.168.0.0/16
              - 198.18.0.0/15
              - 224.0.0.0/3 # multicast, and the reserved range that some pod networks use
              {{- range $network.blockedCidrs }}
              {{- if not (contains ":" .) }}
              - {{ quote . }}
              {{- end }}
              {{- end }}
        - ipBlock:
            cidr: "::/0"
            except:
              - 64:ff9b::/32 # NAT64 could lead to any of the ranges above
              - fc00::/6 # unique local, link-local and multicast
              {{- range $network.blockedCidrs }}
              {{- if contains ":" . }}
              - {{ quote . }}
              {{- end }}
              {{- end }}
    {{- with $network.egress }}
    {{- toYaml . | nindent 4 }}
    {{- end }}
{{- end }}
