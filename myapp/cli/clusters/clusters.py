"""`cubeyard cluster`"""

import json
import re
from collections.abc import Iterator, Sequence
from typing import Annotated

import typer

from myapp.capacity import api as capacity_api
from myapp.cli.calling import AtHome, every, routes
from myapp.cli.clusters import arguments as given
from myapp.cli.clusters.allowing import allow, disallow
from myapp.cli.clusters.capacity import nodes
from myapp.cli.runs.arguments import ListJson
from myapp.cli.runs.text import local_time, print_json, print_lines, remark, shortened, table
from myapp.clusters import enrolling
from myapp.clusters.api import clusters as api
from myapp.clusters.checks import Finding
from myapp.clusters.option_texts import option_text
from myapp.clusters.views import ClusterDetails
from myapp.compute.kubernetes import labels
from myapp.compute.kubernetes.account import account_manifest
from myapp.errors import InvalidInputError

cluster = typer.Typer(no_args_is_help=True, help="Register and look after Kubernetes clusters.")


@cluster.command()
def add(
    name: given.ClusterName,
    kubeconfig: given.KubeconfigFile = None,
    context: given.Context = None,
    in_cluster: given.InCluster = False,
    projects: given.Projects = None,
    options: given.Options = None,
    no_check: given.NoCheck = False,
) -> None:
    """Register a Kubernetes cluster, with a resource group of all its nodes, and check it."""
    with routes() as opened:
        chosen, typed = given.chosen_kubeconfig(opened, kubeconfig, context, in_cluster), given.typed_options(options)
        if isinstance(opened, AtHome):  # the route would refuse an exec plug-in
            enrolling.add_cluster(
                opened.installation, opened.actor, name, chosen, typed, projects or [], check=not no_check
            )
        else:
            sent = dict(_credentials(chosen, no_check))
            opened.call(api.add_cluster, api.NewCluster(name=name, options=typed, projects=projects or [], **sent))
        details = opened.call(api.read_cluster, name)
    remark(*finding_lines(details.last_check.findings if details.last_check else ()), f"Cluster {name} is registered.")
    if not projects:
        remark("No project may use it yet. `cubeyard cluster grant CLUSTER PROJECT` lets one.")


@cluster.command("list")
def list_clusters(as_json: ListJson = False) -> None:
    """List the clusters, with their health."""
    with routes() as opened:
        found = every(opened, api.list_clusters)
    if as_json:
        print_json([each.model_dump(mode="json") for each in found])
        return
    rows = [(c.name, c.kind, c.health.state, shortened((c.health.problem or "").split("\n")[0], 100)) for c in found]
    print_lines(table([("NAME", "KIND", "HEALTH", "PROBLEM"), *rows]))


@cluster.command()
def show(name: given.ClusterName, as_json: ListJson = False) -> None:
    """Show a cluster with its options and its last check."""
    with routes() as opened:
        details = opened.call(api.read_cluster, name)
    if as_json:
        print_json(details.model_dump(mode="json"))
    else:
        print_lines(_details(details))


@cluster.command()
def check(name: given.ClusterName, as_json: ListJson = False) -> None:
    """Check the connection, the rights, Argo and the storage. Exits with 1 if runs cannot work."""
    with routes() as opened:
        findings = opened.call(api.check_cluster, name).findings
    if as_json:
        print_json([each.model_dump() for each in findings])
    else:
        print_lines(finding_lines(findings))
    raise typer.Exit(any(each.status == "error" for each in findings))


@cluster.command("set")
def set_cluster(
    name: given.ClusterName,
    options: given.Options = None,
    kubeconfig: given.KubeconfigFile = None,
    context: given.Context = None,
    in_cluster: given.InCluster = False,
    no_check: given.NoCheck = False,
) -> None:
    """Change a cluster's options, or replace its credentials."""
    with routes() as opened:
        renews = kubeconfig is not None or in_cluster or context is not None
        if not (options or renews):
            raise InvalidInputError(
                "Give --option, --kubeconfig or --in-cluster. `cubeyard cluster show` has the options."
            )
        chosen = given.chosen_kubeconfig(opened, kubeconfig, context, in_cluster) if renews else None
        if options:
            opened.call(api.set_options, name, api.OptionsChange(options=given.typed_options(options)))
            remark(f"The options of cluster {name} are saved.")
        if not renews:
            return
        if isinstance(opened, AtHome):
            enrolling.renew_credentials(opened.installation, opened.actor, name, chosen, check=not no_check)
        else:
            opened.call(api.replace_credentials, name, _credentials(chosen, no_check))
        checked = None if no_check else opened.call(api.read_cluster, name).last_check
    remark(*finding_lines(checked.findings if checked else ()), f"The credentials of cluster {name} are replaced.")


@cluster.command()
def remove(name: given.ClusterName) -> None:
    """Forget a cluster's credentials, groups and grants. Its past runs stay readable."""
    with routes() as opened:
        uid = opened.call(api.read_cluster, name).uid
        opened.call(capacity_api.remove_cluster, name)
    kinds = "namespaces,persistentvolumes,validatingadmissionpolicybindings,validatingadmissionpolicies"
    remark(
        f"Cluster {name} is removed. What Cubeyard made there stays. This deletes it, with the data in its claims:",
        f"  kubectl delete {kinds} -l {labels.CLUSTER}={uid}",
    )


@cluster.command()
def grant(name: given.ClusterName, project: given.ProjectName) -> None:
    """Let a project use a cluster: on Kubernetes, the group that has the cluster's name."""
    with routes() as opened:
        opened.call(api.grant_cluster, name, project)
    remark(f"Project {project} may use cluster {name}.")


@cluster.command()
def withdraw(name: given.ClusterName, project: given.ProjectName) -> None:
    """Stop a project from using a cluster and all its groups."""
    with routes() as opened:
        opened.call(api.withdraw_cluster, name, project)
    remark(f"Project {project} may no longer use cluster {name}.")


cluster.command()(allow)
cluster.command()(disallow)
cluster.command()(nodes)


def _as_object_name(value: str) -> str:
    if not re.fullmatch(r"[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?", value):
        raise typer.BadParameter("Kubernetes takes up to 63 lower-case letters, digits and hyphens.")
    return value


@cluster.command()
def rbac(
    namespace: Annotated[str, typer.Option(callback=_as_object_name, help="The account's namespace.")] = "cubeyard",
    name: Annotated[str, typer.Option(callback=_as_object_name, help="The account's name.")] = "cubeyard",
) -> None:
    """Print the manifest of a service account with just the rights that Cubeyard needs."""
    print(account_manifest(namespace, name), end="")


def _credentials(chosen: enrolling.Kubeconfig, no_check: bool) -> api.Credentials:
    text = None if chosen is None else json.dumps(chosen)
    return api.Credentials(kubeconfig=text, in_cluster=chosen is None, check=not no_check)


def finding_lines(findings: Sequence[Finding]) -> list[str]:
    rows = []
    for finding in findings:
        first, *more = [*finding.message.split("\n"), *([f"Next: {finding.next_step}"] if finding.next_step else [])]
        rows += [(finding.status, finding.check, first), *(("", "", line) for line in more)]
    return table(rows)


def _details(details: ClusterDetails) -> Iterator[str]:
    facts = [
        ("Name", details.name),
        ("Kind", details.kind),
        ("Address", details.server or ("in-cluster" if details.uid else "")),
        ("Health", details.health.state),
        *(("Problem", line) for line in (details.health.problem or "").splitlines()),
        ("Namespaces", f"{details.namespace_prefix}-*" if details.namespace_prefix else ""),
        ("Groups", ", ".join(details.groups)),
        ("Projects", ", ".join(details.projects) or "none"),
    ]
    yield from table([(f"{title}:", text) for title, text in facts if text])
    if details.options:
        yield ""
        yield from table([("OPTION", "VALUE"), *((name, option_text(each)) for name, each in details.options.items())])
    if details.last_check:
        yield from ("", f"Checked at {local_time(details.last_check.checked_at)}:")
        yield from finding_lines(details.last_check.findings)
