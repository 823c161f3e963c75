apiVersion: v2
name: trialvec
description: Runs trialvec's experiments on Argo Workflows, over an S3 bucket.
type: application
version: 0.2.0-dev0
appVersion: 0.2.0.dev0
