//! Containers, clusters, clouds, the network and the system.

use super::{Row, Runs, program, running, with_subcommands};

const CONTAINER: &str = "-e|--env= --env-file< -v|--volume= -w|--workdir= -u|--user= -p|--publish= \
    -l|--label= -m|--memory= -h|--hostname= -a|--attach= --name= --network|--net= --entrypoint= --mount= \
    --platform= --pull= --restart= --cpus= --gpus= --device= --add-host= --cap-add= --cap-drop= --dns= \
    --security-opt= --shm-size= --tmpfs= --ulimit= --pid= --ipc= --userns= --group-add= --expose= --link= \
    --volumes-from= --log-driver= --log-opt= --runtime= --index= -d|--detach -i|--interactive -t|--tty -T \
    --rm --privileged";
const COMPOSE: &str =
    "-f|--file= -p|--project-name= --profile= --env-file= --project-directory= --progress=";
const COMPOSE_ACTIONS: &str =
    "-d|--detach -v|--volumes -f|--force|--follow -t|--timeout? --build --remove-orphans";
const REMOVAL: &str = "-f|--force -a|--all -v|--volumes --filter=";

/// It runs a command in the container or service that it names first.
const fn in_container(names: &'static str) -> Row {
    Row { hides_with: "-d --entrypoint", ..running(Runs::Command(1), names, CONTAINER) }
}

pub const ROWS: &[Row] = &[
    with_subcommands(
        "docker,podman,nerdctl",
        "-H|--host= -c|--context= --config= --log-level= -D|--debug",
    ),
    in_container("docker,podman,nerdctl run,exec"),
    in_container("docker,podman,nerdctl container,compose run,exec"),
    in_container("docker-compose,podman-compose run,exec"),
    with_subcommands("docker,podman,nerdctl compose", COMPOSE),
    with_subcommands("docker-compose,podman-compose", COMPOSE),
    program("docker,podman,nerdctl compose up,down,rm,logs", COMPOSE_ACTIONS),
    program("docker-compose,podman-compose up,down,rm,logs", COMPOSE_ACTIONS),
    program(
        "docker,podman,nerdctl build",
        "-t|--tag= -f|--file= --build-arg= --target= --platform=",
    ),
    program("docker,podman,nerdctl rm,rmi,ps", REMOVAL),
    program(
        "docker,podman,nerdctl system,image,container,volume,network,builder prune,rm|remove,ls|list",
        REMOVAL,
    ),
    with_subcommands(
        "kubectl,oc",
        "-n|--namespace= --context= --cluster= --kubeconfig= --user= --as= -s|--server= --token= -o|--output= \
         -l|--selector= -f|--filename= -k|--kustomize= -c|--container= --field-selector= --grace-period= \
         --timeout= --replicas= --image= -A|--all-namespaces -R|--recursive -w|--watch --all --force",
    ),
    program("kubectl,oc logs", "-f|--follow -p|--previous --tail= --since="),
    with_subcommands("kubectl,oc config,rollout,auth,set", ""),
    running(Runs::AfterDashes, "kubectl,oc exec", "-i|--stdin -t|--tty"),
    Row {
        always_hides: true,
        ..running(Runs::AfterDashes, "kubectl,oc run,debug", "-i|--stdin -t|--tty")
    },
    with_subcommands(
        "helm",
        "-n|--namespace= --kube-context= --kubeconfig= -f|--values= --set= --version= -i|--install",
    ),
    program("helm uninstall|delete|del|un,list|ls", ""),
    Row {
        has_long_flags: true,
        ..with_subcommands(
            "terraform,tofu,terragrunt",
            "-chdir= -var= -var-file= -target= -replace= -out> -state= -auto-approve -destroy",
        )
    },
    with_subcommands("terraform,tofu,terragrunt state,workspace", ""),
    with_subcommands("pulumi", "-s|--stack= -C|--cwd= -y|--yes"),
    with_subcommands(
        "aws",
        "--profile= --region= --output= --endpoint-url= --query= --no-cli-pager --debug --recursive",
    ),
    with_subcommands(
        "aws s3,s3api,ec2,iam,rds,lambda,ecs,eks,ecr,sts,ssm,logs,dynamodb,cloudformation,secretsmanager",
        "",
    ),
    with_subcommands("gcloud", "--project= --region= --zone= --account= --format= -q|--quiet"),
    with_subcommands("az", "-g|--resource-group= -n|--name= -o|--output= --subscription= -y|--yes"),
    with_subcommands("gh,glab", "-R|--repo="),
    with_subcommands(
        "gh,glab pr,mr,issue,repo,release,run,workflow,secret,variable,auth,gist,label",
        "",
    ),
    program(
        "gh pr,issue create|new,edit,comment",
        "-t|--title= -b|--body= -F|--body-file< -B|--base= -H|--head= -l|--label= -a|--assignee= -r|--reviewer= -d|--draft -f|--fill",
    ),
    program(
        "gh pr merge",
        "-s|--squash -r|--rebase -m|--merge -d|--delete-branch -t|--subject= -b|--body= --admin --auto",
    ),
    program("gh pr review", "-a|--approve -r|--request-changes -c|--comment -b|--body="),
    program("gh api", "-X|--method= -H|--header= -f|--raw-field= -F|--field= -q|--jq= --input<"),
    program(
        "curl",
        "-X|--request= -H|--header= -d|--data= --data-raw= --data-binary= --data-urlencode= --json= -F|--form= \
         -u|--user= -A|--user-agent= -e|--referer= -b|--cookie= -c|--cookie-jar> -o|--output> -D|--dump-header> \
         -T|--upload-file< -K|--config< -x|--proxy= -w|--write-out= -m|--max-time= --connect-timeout= --retry= \
         -k|--insecure -L|--location -s|--silent -S|--show-error -f|--fail -I|--head -i|--include -O|--remote-name -v|--verbose",
    ),
    program(
        "wget",
        "-O|--output-document> -o|--output-file> -P|--directory-prefix= --header= --post-file< -q|--quiet -r|--recursive",
    ),
    program(
        "psql",
        "-c|--command= -d|--dbname= -h|--host= -p|--port= -U|--username= -f|--file< -o|--output>",
    ),
    program(
        "mysql,mariadb",
        "-e|--execute= -D|--database= -h|--host= -P|--port= -u|--user= -p|--password?",
    ),
    with_subcommands("apt,apt-get,dnf,yum", "-y|--yes|--assume-yes -q|--quiet -o= -t="),
    with_subcommands("brew,apk", "-f|--force"),
    with_subcommands("systemctl", "-H|--host= -t|--type= --user --now --no-pager"),
    program("kill,pkill,killall", "-9|-KILL|-SIGKILL -15|-TERM|-SIGTERM -s|--signal= -f|--full"),
];
