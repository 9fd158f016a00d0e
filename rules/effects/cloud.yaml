- when: [aws, s3cmd]
  patterns:
    - says: gone
      kind: resource
      alone: 'delete: s3://'
      line: '^delete: ''?(?<name>s3://.+?)''?\s*$'
      example: 'delete: s3://shop-uploads/2026/a b.png'
    - says: gone
      kind: resource
      alone: 'remove_bucket:'
      line: '^remove_bucket: (?<name>(?:s3://)?(?<id>[^\s/]+))'
      example: 'remove_bucket: shop-uploads'
    - says: spared
      line: '^remove_bucket failed: (?<name>\S+) .*NoSuchBucket'
      example: 'remove_bucket failed: s3://shop An error occurred (NoSuchBucket) when calling the DeleteBucket operation'

- when: [terminate-instances]
  patterns:
    - says: gone
      kind: resource
      line: '"InstanceId": "(?<name>(?<id>i-\w+))"'
      example: '  "InstanceId": "i-0abc12",'

- when: [delete-db-instance, delete-db-cluster, delete-db-snapshot]
  patterns:
    - says: gone
      kind: resource
      line: '"DB(?:Instance|Cluster|Snapshot)Arn": "(?<id>arn:[^"]+:(?<name>[^":]+))"'
      example: '  "DBInstanceArn": "arn:aws:rds:eu-west-1:111122223333:db:shop",'

- when: [gcloud]
  patterns:
    - says: gone
      kind: resource
      line: '^Deleted (?:[\w ]+ )?\[(?<id>(?:[^\]]*/)?(?<name>[^\]/]+))\]'
      example: 'Deleted [https://www.googleapis.com/compute/v1/projects/shop/zones/europe-west1-b/instances/web-1].'

- when: [gsutil, gcloud]
  patterns:
    - says: gone
      kind: resource
      line: '^\s*Removing (?<name>gs://.+?)(?:#\d+)?\.\.\.'
      example: 'Removing gs://shop-uploads/a.png#1712...'

- when: [rclone]
  patterns:
    - says: gone
      kind: resource
      line: 'INFO\s+: (?<name>.+): Deleted$'
      example: '2026/03/14 09:00:01 INFO  : photos/a.png: Deleted'
