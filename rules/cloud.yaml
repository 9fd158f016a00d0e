family: cloud

programs:
  - names: aws awslocal
    values: --profile --region --output --query --endpoint-url --exclude --include --query-string --sql --statement
    previews: |
      ** help
      --generate-cli-skeleton
    runs:
      - {when: athena|rds-data|redshift-data|dynamodb, options: --query-string --sql --statement, language: sql}
      - {when: ecs execute-command, options: --command, remote: true}
      - {when: ssm send-command, options: --parameters, language: command-list, remote: true}
    changes:
      - {when: s3 sync --delete, effect: mirror, operands: last}
  - names: gcloud
    values: --project --zone --region --format --filter --account --configuration --command --sql --location
    previews: help
    runs:
      - {when: '** ssh', options: --command, remote: true}
      - {when: '** ssh --', line: 1, remote: true}
      - {when: '** execute-sql', options: --sql, language: sql}
      - {when: sql connect, input: true, language: sql}
    changes: [{when: storage rsync --delete-unmatched-destination-objects, effect: mirror, operands: last}]
  - {names: gsutil, values: -o -h -u, previews: rsync -n, changes: [{when: rsync -d, effect: mirror, operands: last}]}
  - {names: bq, runs: [{when: query, each: 0, input: true, language: sql}]}
  - names: az
    values: --subscription -o --output --query --scripts -n --name -g --resource-group
    runs:
      - {when: rest, language: request, options: --body -b}
      - {when: vm run-command invoke, options: --scripts, remote: true}
      - {when: aks|container|containerapp ** invoke|exec, options: --command --exec-command, remote: true}
  - {names: mc mcli, previews: --fake, changes: [{when: mirror --remove, effect: mirror, operands: last}]}
  - {names: s3cmd, previews: -n, changes: [{when: sync --delete-removed, effect: mirror, operands: last}]}
  # These clouds word their commands alike, so a rule below on doctl holds for all of them.
  - names: doctl hcloud linode-cli linode vultr-cli scw oci ibmcloud openstack exo civo yc upctl ovhcloud databricks nova cinder glance
    runs: [{when: compute ssh, options: --ssh-command, remote: true}]
  # These name an API action, such as DeleteInstance.
  - {names: aliyun tccli ve ucloud}
  - {names: s5cmd b2 ossutil coscli obsutil, changes: [{when: sync --delete, effect: mirror, operands: last}]}

rules:
  - id: cloud.delete-store
    title: Deletes a cloud database
    severity: critical
    loses: All the data in it, and often its automatic backups too.
    target: database
    match: |
      aws rds|docdb|neptune delete-db-instance|delete-db-cluster|delete-global-cluster
      aws dynamodb|keyspaces delete-table|delete-keyspace
      aws elasticache delete-cache-cluster|delete-replication-group|delete-serverless-cache
      aws opensearch|es delete-domain|delete-elasticsearch-domain
      aws * delete-database|delete-relational-database|delete-ledger
      gcloud ** sql|spanner|bigtable|redis|firestore instances|databases delete
      bq rm -r|-d|--recursive|--dataset
      az sql|postgres|mysql|mariadb server|db|flexible-server|mi delete
      az postgres|mysql flexible-server db delete
      az cosmosdb|redis delete
      az cosmosdb * database delete
      doctl databases|database|db|dbs delete|rm
      doctl ** database delete
      doctl rdb|redis|mongodb instance|cluster delete
      aliyun * DeleteDBInstance|DeleteDBCluster|DeleteDatabase
      :code *.delete_db_instance(*|*.delete_db_cluster(*|*.delete_table(*|*dynamodb.Table(…).delete(*|*.resource(…).Table(…).delete(*
    catches: aws rds delete-db-cluster --db-cluster-identifier ledger
    ignores: aws rds delete-db-cluster help

  - id: cloud.delete-bucket
    title: Deletes a cloud bucket or file system
    severity: critical
    loses: All the data in it, and its earlier versions too.
    match: |
      aws * delete-bucket|delete-file-system
      aws s3 rb
      gcloud ** buckets delete
      gcloud ** filestore instances delete
      gsutil|s3cmd|mc|s5cmd rb
      az storage account|container delete
      doctl ** bucket delete
      aliyun * DeleteBucket
      b2 delete-bucket
      b2 bucket delete
      :code *.delete_bucket(*|*.Bucket(…).delete(*
    catches: |
      gcloud storage buckets delete gs://ledger
      az storage account delete -n ledger
    ignores: aws s3 rb help

  - id: cloud.delete-whole-bucket
    title: Deletes a bucket with all its objects
    severity: critical
    loses: The bucket and every version of every object in it.
    match: |
      gsutil rm -r|-R
      gcloud storage rm -r|-R|--recursive
    regex: ' gs://[^/ ]+/?(?: |$)'
    catches: gsutil -m rm -r gs://ledger
    ignores: gsutil -m rm -r gs://ledger/2024

  - id: cloud.delete-environment
    title: Deletes a project, resource group or cluster
    severity: critical
    loses: Every resource in it.
    match: |
      aws * delete-cluster|close-account|delete-organization|terminate-environment|delete-user-pool
      gcloud ** projects|folders|clusters delete
      az group|aks delete
      doctl ** cluster|clusters|projects|project|kubernetes delete|rm|cluster-delete
      doctl k8s remove|delete|rm
      doctl lke|resource cluster-delete|group-delete
      aliyun * DeleteCluster
    catches: |
      gcloud container clusters delete live
      az aks delete -g live -n live
    ignores: gcloud projects describe live

  - id: cloud.destroy-key
    title: Destroys an encryption key
    severity: critical
    loses: Everything that the key encrypts.
    match: |
      aws kms schedule-key-deletion|delete-imported-key-material
      gcloud ** kms keys versions destroy
      az keyvault delete|purge
      az keyvault key delete|purge
    catches: gcloud kms keys versions destroy 1 --key disk
    ignores: aws kms cancel-key-deletion --key-id 1

  - id: cloud.delete
    title: Deletes a cloud resource, secret, backup or objects
    severity: high
    loses: The resource and what it holds, unless the provider keeps a copy.
    match: |
      aws * delete|delete-*|batch-delete-*|terminate-*|purge-*|deregister-image|release-address|admin-delete-*|force-delete-*
      aws s3 rm
      aws route53 change-resource-record-sets --change-batch=*"delete"*
      gcloud ** delete|destroy|purge|bulk-delete
      gcloud storage rm
      gsutil|bq|s5cmd|b2|mc rm
      s3cmd del|rm
      azcopy remove|rm
      az ** delete|delete-batch|purge|delete-*
      az storage remove
      az backup protection disable --delete-backup-data
      doctl ** delete|destroy|terminate|rm|del|purge|*-delete|bulk-delete|rebuild
      :code *.terminate_instances(*|*.delete_object(*|*.delete_objects(*|*.delete_snapshot(*|*.delete_volume(*
      :code *.delete_secret(*|*.delete_function(*|*.delete_stack(*|*.Bucket(…).*.delete()
      doctl instance|volume|database|network|snapshot remove
      aliyun * Delete*|Terminate*|Destroy*|Release*
      aliyun oss rm
      govc vm.destroy|object.destroy|datastore.rm|snapshot.remove
      swift delete
    unless: |
      * delete-tags|delete-*-tagging|delete-message|delete-message-batch|delete-item|delete-change-set|purge-queue
      config|configure|auth|context|extension|alias|help|topic|components|tag|cache
      ** list|describe|show|read|get|create|deploy|call|publish|update|tag|tags|remove-tag ** delete|destroy|purge
      ** tag|tags delete|purge
      ** cdn|endpoint purge
      storage message delete
      ** enable-protection|disable-protection
      ** jobs|queues|functions|workflows execute|run|pause|resume delete|destroy|purge $
      lock delete
    catches: |
      aws lambda delete-function --function-name mailer
      gcloud secrets delete stripe
      aws ssm delete-parameter --name help
      az vm delete -g live -n web
      hcloud server delete web
    ignores: |
      aws sqs delete-message --queue-url q --receipt-handle h
      gcloud config configurations delete old
      az tag delete --name temp

  - id: cloud.remove-protection
    title: Switches off deletion protection, versioning or backups
    severity: medium
    loses: The safeguard that would have stopped or undone a deletion.
    match: |
      aws|gcloud --no-deletion-protection*|--no-enable-termination-protection|--no-disable-api-termination
      aws|gcloud --no-versioning|--no-backup|--no-delete-protection
      aws --backup-retention-period=0|--versioning-configuration=*suspended*
      aws --disable-api-termination=*false*|--point-in-time-recovery-specification=*false*
      aws ** *deletion_protection*false*
      aws ec2 modify-instance-attribute --attribute=disableApiTermination --value=false
      aws kms disable-key
      gcloud --clear-soft-delete|--clear-retention-period|--no-enable-point-in-time-recovery
      gsutil versioning set off
      az --enable-versioning=false|--enable-delete-retention=false|--enable-soft-delete=false|--enable-purge-protection=false
      doctl ** disable-protection|disable-backup|disable-backups
      mc version suspend
      aws --deletion-protection=inactive
      az lock delete
    unless: |
      * create-*|restore-*|run-*
      ** create
    catches: |
      aws s3api put-bucket-versioning --bucket b --versioning-configuration Status=Suspended
      gcloud sql instances patch live --no-deletion-protection
    ignores: aws rds modify-db-instance --deletion-protection
