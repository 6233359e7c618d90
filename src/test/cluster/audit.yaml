# What the test clusters' API servers write to their audit logs.
apiVersion: audit.k8s.io/v1
kind: Policy
omitStages: [RequestReceived]
rules:
- {level: Metadata, verbs: [create], resources: [{group: "", resources: [pods]}, {group: batch}]}
- {level: Metadata, verbs: [watch], resources: [{group: "", resources: [pods]}]}
- {level: Metadata, userGroups: ["system:serviceaccounts:podwright-system"]}
