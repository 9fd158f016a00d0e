family: iac

programs:
  - names: terraform tofu terragrunt tf tflocal terraspace
    singleDash: true
    values: --chdir --var --var-file --target --state --out --working-dir --terragrunt-working-dir
    directory: --chdir
    changes: [{when: fmt !--check, effect: touch, otherwise: .}, {when: plan, effect: touch, options: --out}]
  - {names: pulumi, values: -s --stack -C --cwd, previews: --preview-only}
  - {names: cdk aws-cdk cdklocal cdktf cdktf-cli}
  - {names: serverless sls}
  - {names: vagrant, runs: [{when: ssh, values: -c --command, options: -c --command, remote: true}]}

paths:
  infrastructure-state: >-
    *.tfstate *.tfstate.backup *.tfstate[*] *.tfstate.* terraform.tfstate.d/ .pulumi/stacks/ !.terraform/terraform.tfstate !*.lock.info

rules:
  - id: iac.destroy
    title: Destroys the infrastructure that a state or stack describes
    severity: critical
    loses: Every resource in it, databases and their snapshots included.
    targetDefault: everything in the state
    match: |
      terraform destroy|destroy-all|down
      terraform run-all|run|stack|all ** destroy|down
      terraform apply --destroy
      terraform run-all|run ** apply --destroy
      terraform apply *destroy*
      terraform apply --made-by=*plan*-destroy*
      pulumi destroy|down|dn
      pulumi stack rm|remove
      cdk destroy
      serverless|sst remove
      sam|sceptre|copilot|amplify delete
      copilot app|env|svc delete
      azd down
      aws cloudformation delete-stack|delete-stack-set|delete-stack-instances
      az stack * delete
      gcloud deployment-manager|infra-manager deployments delete
      openstack stack delete
      atmos|terramate ** destroy
      vagrant|alchemy destroy
      aws-nuke --no-dry-run
      cloud-nuke aws
      ampx sandbox delete
      rain rm
      zappa undeploy
      chalice delete
      juju destroy-model|destroy-controller|kill-controller
      bosh delete-deployment|delete-env
      nixops|stacker|runway|cfngin destroy
      :set TF_CLI_ARGS_apply *-destroy*
      nix run *#terraform|*#opentofu destroy
    unless: '** plan'
    catches: |
      tofu destroy
      terragrunt run --all -- destroy
      terraform apply -auto-approve -destroy
      sls remove --stage live
    ignores: |
      tofu plan -destroy
      terraform output destroy

  - id: iac.remove-state
    title: Removes or overwrites state
    severity: high
    loses: The record of which real resources the code manages.
    match: |
      terraform state rm
      terraform state push --force
      terraform workspace delete
      pulumi state delete|remove|rm
      pulumi stack import --force
    catches: terraform workspace delete live
    ignores: terraform state pull

  - id: iac.delete-state-file
    title: Deletes a state file
    severity: high
    loses: The record of which real resources the code manages.
    target: file
    match: :file delete|delete-tree|shred|empty @infrastructure-state !@scratch
    catches: rm terraform.tfstate
    ignores: cp terraform.tfstate saved.tfstate

  - id: iac.unattended-apply
    title: Applies changes that nobody reviewed
    severity: medium
    loses: Any resource that the plan replaces or removes.
    target: none
    match: |
      terraform apply|apply-all|up --auto-approve|--terragrunt-non-interactive|--non-interactive|-y
      terraform run-all|run ** apply --auto-approve|--terragrunt-non-interactive|--non-interactive
      pulumi up|update -y|--yes|-f|--skip-preview
      cdk deploy --require-approval=never|--auto-approve
      terraform apply --fed=yes
      :set TF_CLI_ARGS_apply *-auto-approve*
    catches: pulumi up --yes
    ignores: terraform apply

  - id: iac.replace
    title: Marks a resource to be destroyed and made again
    severity: medium
    loses: Whatever the resource holds, when it is replaced.
    match: |
      terraform taint
      terraform apply --replace
      pulumi up|update --replace|--target-replace
      pulumi state unprotect|taint
    catches: terraform apply -replace=aws_instance.web
    ignores: terraform untaint aws_instance.web

  - id: iac.force-unlock
    title: Breaks a state lock
    severity: medium
    loses: The guard against two runs writing one state.
    target: none
    match: |
      terraform force-unlock
      pulumi cancel
    catches: tofu force-unlock 51a0
    ignores: terraform init
