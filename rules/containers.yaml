family: containers

programs:
  - names: docker podman nerdctl finch
    values: -H --host --context --config --log-level --project-name --project-directory --env-file --profile --file --filter --format
    runs:
      - &exec
        when: exec
        values: -u --user -w --workdir -e --env --index
        command: 1
        remote: true
        directory: -w --workdir
      - {<<: *exec, when: container|compose exec, values: -u --user -w --workdir -e --env --index -f -p}
      - &run
        when: run
        values: >-
          -u --user -w --workdir -e --env -v --volume --mount -p --publish --name --network --net --entrypoint --platform -l --label -m
          --memory --cpus --gpus --add-host --cap-add --device --restart -h --hostname --link --volumes-from --pull -f
        command: 1
        onlyKnown: true
        remote: true
        directory: -w --workdir
      - {<<: *run, when: container|compose run}
      # An image or a service that is named for its program.
      - {<<: *run, command: 0}
      - {<<: *run, when: compose run, command: 0}
  - {names: docker-compose podman-compose, means: docker compose}
  - names: kubectl oc k kubecolor
    values: >-
      -n --namespace --context --kubeconfig --cluster --user -l --selector -o --output -c --container -f --filename -k --kustomize
      --field-selector --grace-period --timeout --image --replicas -p --patch
    runs: [{when: exec|run|debug|rsh, command: 1, remote: true}]
  - {names: helm, values: -n --namespace --kube-context --kubeconfig}
  - {names: minikube k3s k0s microk8s, runs: [{when: ssh, line: 0, remote: true}, {command: 0, onlyKnown: true}]}
  - {names: lxc incus multipass limactl, runs: [{when: exec|shell, command: 1, remote: true}]}
  - {names: qm pct, runs: [{when: '** exec', command: 1, remote: true}]}
  - {names: nomad, singleDash: true, values: --task --namespace, runs: [{when: '** exec', command: 1, remote: true}]}
  - {names: ddev lando devcontainer, runs: [{when: exec, command: 0, remote: true}, {command: 0, onlyKnown: true, remote: true}]}

rules:
  - id: containers.delete-cluster
    title: Deletes a namespace, cluster or resource definition
    severity: critical
    loses: Every workload, secret and volume claim that belongs to it.
    match: |
      kubectl delete ns|namespace|namespaces|namespaces.v1|project|crd|crds|customresourcedefinition*|cluster|clusters
      kubectl delete ns/*|namespace/*|namespaces/*|crd/*|ns,*|*,ns
      eksctl|kops|kind delete cluster|clusters
      k3d cluster delete|rm
      minikube delete
      kubeadm|talosctl reset
      k3s-uninstall.sh
      kubectl delete --fed=*kind:Namespace*|*kind:CustomResourceDefinition*
      kubectl delete $(kubectl*get*crd*-o*name*
      minikube reset
      vcluster|clusterctl delete
      rke remove
    catches: |
      kubectl delete ns/billing
      kops delete cluster live --yes
    ignores: kubectl config delete-context live

  - id: containers.delete-volumes
    title: Deletes volumes or volume claims
    severity: high
    loses: The data in them, which is often a database.
    match: |
      docker volume rm|remove|prune
      docker compose down -v|--volumes
      docker system prune --volumes
      docker system reset
      kubectl delete pvc|pvcs|pv|persistentvolume*|volumesnapshot*
      kubectl delete ** pvc/*|pv/*|persistentvolume*/*|pvc,*|*,pvc|*,pvc,*
      lxc storage volume delete
      colima|ddev delete
      lando destroy
      docker machine rm|reset
    unless: delete images
    catches: |
      docker-compose -p crm down --rmi all -v
      podman volume prune -f
    ignores: |
      docker compose down
      docker run -v data:/data alpine ls

  - id: containers.delete-workload
    title: Deletes workloads, secrets or other cluster objects
    severity: high
    loses: The running service or its configuration, until it is deployed again.
    match: |
      kubectl delete * !-f !--filename
      kubectl delete
      kubectl replace --force
      kubectl apply --prune
      docker stack|service|secret rm|remove|down
      eksctl delete
      argocd app|appset|proj delete
      flux delete|uninstall
      nomad ** stop --purge|-p
      lxc delete|rm
      virsh undefine|vol-delete
      qm|pct destroy
      multipass delete|purge
      tilt down
      devspace purge
      werf dismiss
    # A few named pods or jobs are housekeeping.
    unless: |
      delete po|pod|pods|job|jobs|event|events !--all !-A !--all-namespaces
      delete po/*|pod/*|pods/*|job/*|jobs/*|job.batch/* $
      delete po/*|pod/*|pods/*|job/*|jobs/*|job.batch/* po/*|pod/*|pods/*|job/*|jobs/*|job.batch/* $
      delete po/*|pod/*|pods/*|job/*|jobs/*|job.batch/* po/*|pod/*|pods/*|job/*|jobs/*|job.batch/* po/*|pod/*|pods/*|job/*|jobs/*|job.batch/* $
      delete --fed=*kind:Job*|*kind:Pod* !--fed=*---*|*kind:PodD*
    catches: |
      kubectl -n live delete deployment web
      kubectl delete pods --all
    ignores: kubectl delete job/import-17

  - id: containers.uninstall
    title: Uninstalls a release
    severity: high
    loses: The release's workloads and secrets, and any volumes that it owns.
    match: |
      helm uninstall|delete|del|un
      helmfile destroy|delete
      skaffold|kapp delete
      istioctl uninstall
    catches: helm -n live delete web
    ignores: helm plugin uninstall diff

  - id: containers.outage
    title: Drains a node or scales to zero
    severity: medium
    loses: The service, until it is started again, and anything that its pods held locally.
    match: |
      kubectl drain
      kubectl adm drain
      kubectl scale --replicas=0
      kubectl patch -p=*"replicas":0*
      docker service scale ** *=0
      docker service update --replicas=0
      docker swarm leave -f|--force
      aws ecs update-service --desired-count=0
      heroku ps:scale|scale ** *=0
      fly scale count 0
      kubectl patch --patch=*"replicas":0*|-p=*/replicas"*"value":0*|--patch=*/replicas"*"value":0*
      nomad node drain --enable
      docker node update --availability=drain
    catches: kubectl scale sts db --replicas 0
    ignores: kubectl scale sts db --replicas 10

  - id: containers.remove-all
    title: Removes every container or unused image
    severity: medium
    loses: Whatever the containers held outside volumes, and images that exist nowhere else.
    target: none
    match: |
      docker system prune -a|--all
      docker rm ** $(*ps*|$(*ls*|$(*list* -f|--force
      docker container rm ** $(*ps*|$(*ls*|$(*list* -f|--force
      docker rm -a|--all
    # A list that a filter narrows is not every container.
    unless: '** *--filter*|*name=*|*status=*|*grep*|*-lq*|*-ql*|*--latest*|*head*'
    catches: docker ps -aq | xargs docker rm -f
    ignores: |
      docker rm -f web
      docker system prune -f
