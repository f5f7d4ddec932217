# Usage: sh launch.sh GITEA, in the throwaway folder that holds its state.
# Standard output is the socket to serve. Standard input is a pipe from the run, and a line on it starts Gitea.
# However the run ends, the pipe closes: then Gitea is killed and the folder removed.
exec 3>&1 >gitea.log 2>&1
folder=$PWD

# A Gitea that inherits its socket takes its parent for an older Gitea, and asks it to quit.
trap '' TERM
if read -r _; then
    LISTEN_FDS=1 "$1" web </dev/null &
    exec 3>&-
    read -r _
    kill -9 $!
    wait
fi
# Git commands that Gitea started may still be writing.
rm -rf "$folder" || { sleep 1; rm -rf "$folder"; }
