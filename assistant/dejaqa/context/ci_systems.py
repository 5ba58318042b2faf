"""What each CI system's variables say about the job that is running."""

from __future__ import annotations

import json
import os
import re
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

_QUEUE = re.compile(r"gh-readonly-queue/.+/pr-(\d+)-[0-9a-f]+")
_PULL_REF = re.compile(r"refs/(?:pull|pull-requests|merge-requests)/(\d+)/\w+")
_TAG_REF = re.compile(r"(?:refs|(?:refs/remotes/)?origin)/tags/(.+)")
_MERGE = re.compile(r"Merge pull request #(\d+) from ([^/\s]+)/(\S+)")
_BRANCH_PREFIX = re.compile(r"^(refs/heads/|(refs/remotes/)?origin/)")


@dataclass(frozen=True)
class Job:
    is_ci: bool = False
    branch: str | None = None
    tag: str | None = None
    # Its number, or "" if that is not told. `branch` is then where the change comes from.
    pull_request: str | None = None
    is_branch_guessed: bool = False
    # Whose copy of the repository the branch is in, unless it is in this one.
    fork: str | None = None
    default_branch: str | None = None
    commit: str | None = None
    # The same in every job of a pipeline, and when a job is retried.
    pipeline: str | None = None
    url: str | None = None
    actor: str | None = None
    # HEAD is a merge that this job made, and that no other job has.
    merges_itself: bool = False


@dataclass(frozen=True)
class System:
    """Each text lists variables, of which the first that is set counts."""

    markers: str
    branch: str = ""
    tag: str = ""
    # People use its name for an image's tag too. A real tag is also given as the branch.
    is_tag_ambiguous: bool = False
    pull_request: str = ""
    fork: str = ""
    # A pull request's repository and the one that it goes to, which differ for a fork.
    repositories: tuple[tuple[str, str], ...] = ()
    # Where nothing tells a fork's pull request from another, each is taken for a fork's.
    hides_forks: bool = False
    merges_itself: bool = False
    default_branch: str = ""
    commit: str = ""
    pipeline: str = ""
    # With variables in braces.
    url: str = ""
    actor: str = ""


GITHUB = System(
    "GITHUB_ACTIONS",
    branch="GITHUB_HEAD_REF GITHUB_REF GITHUB_REF_NAME",
    commit="GITHUB_SHA",
    pipeline="GITHUB_RUN_ID",
    url="{GITHUB_SERVER_URL}/{GITHUB_REPOSITORY}/actions/runs/{GITHUB_RUN_ID}",
    actor="GITHUB_ACTOR",
)
# One that can host another's runner, as CodeBuild hosts GitHub's, comes after it.
SYSTEMS = {
    "GitHub Actions": GITHUB,
    "GitLab": System(
        "GITLAB_CI",
        branch="CI_MERGE_REQUEST_SOURCE_BRANCH_NAME CI_COMMIT_REF_NAME",
        tag="CI_COMMIT_TAG",
        pull_request="CI_MERGE_REQUEST_IID CI_EXTERNAL_PULL_REQUEST_IID",
        repositories=(
            ("CI_MERGE_REQUEST_SOURCE_PROJECT_PATH", "CI_MERGE_REQUEST_PROJECT_PATH"),
            ("CI_MERGE_REQUEST_SOURCE_PROJECT_ID", "CI_MERGE_REQUEST_PROJECT_ID"),
        ),
        default_branch="CI_DEFAULT_BRANCH",
        commit="CI_COMMIT_SHA",
        pipeline="CI_PIPELINE_ID",
        url="{CI_JOB_URL}",
        actor="GITLAB_USER_LOGIN",
    ),
    "Azure Pipelines": System(
        "TF_BUILD",
        branch="SYSTEM_PULLREQUEST_SOURCEBRANCH BUILD_SOURCEBRANCH",
        pull_request="SYSTEM_PULLREQUEST_PULLREQUESTNUMBER SYSTEM_PULLREQUEST_PULLREQUESTID",
        fork="SYSTEM_PULLREQUEST_ISFORK",
        commit="BUILD_SOURCEVERSION",
        pipeline="BUILD_BUILDID",
        url="{SYSTEM_TEAMFOUNDATIONCOLLECTIONURI}{SYSTEM_TEAMPROJECTID}"
        "/_build/results?buildId={BUILD_BUILDID}",
        actor="BUILD_REQUESTEDFOR",
    ),
    "Buildkite": System(
        "BUILDKITE",
        branch="BUILDKITE_BRANCH",
        tag="BUILDKITE_TAG",
        pull_request="BUILDKITE_PULL_REQUEST",
        repositories=(("BUILDKITE_PULL_REQUEST_REPO", "BUILDKITE_REPO"),),
        default_branch="BUILDKITE_PIPELINE_DEFAULT_BRANCH",
        commit="BUILDKITE_COMMIT",
        pipeline="BUILDKITE_BUILD_ID",
        url="{BUILDKITE_BUILD_URL}",
        actor="BUILDKITE_BUILD_CREATOR",
    ),
    "CircleCI": System(
        "CIRCLECI",
        branch="CIRCLE_BRANCH",
        tag="CIRCLE_TAG",
        pull_request="CIRCLE_PR_NUMBER",
        fork="CIRCLE_PR_USERNAME",
        commit="CIRCLE_SHA1",
        # "Rerun from failed" makes a new workflow, with the old one's workspace.
        pipeline="CIRCLE_WORKFLOW_WORKSPACE_ID CIRCLE_WORKFLOW_ID",
        url="{CIRCLE_BUILD_URL}",
        actor="CIRCLE_USERNAME",
    ),
    "Bitbucket Pipelines": System(
        "BITBUCKET_BUILD_NUMBER",
        branch="BITBUCKET_BRANCH",
        tag="BITBUCKET_TAG",
        pull_request="BITBUCKET_PR_ID",
        merges_itself=True,
        commit="BITBUCKET_COMMIT",
        pipeline="BITBUCKET_PIPELINE_UUID",
    ),
    "Travis CI": System(
        "TRAVIS",
        branch="TRAVIS_PULL_REQUEST_BRANCH TRAVIS_BRANCH",
        tag="TRAVIS_TAG",
        pull_request="TRAVIS_PULL_REQUEST",
        repositories=(("TRAVIS_PULL_REQUEST_SLUG", "TRAVIS_REPO_SLUG"),),
        commit="TRAVIS_COMMIT",
        pipeline="TRAVIS_BUILD_ID",
        url="{TRAVIS_JOB_WEB_URL}",
    ),
    "Drone": System(
        "DRONE",
        branch="DRONE_SOURCE_BRANCH DRONE_BRANCH",
        tag="DRONE_TAG",
        pull_request="DRONE_PULL_REQUEST",
        hides_forks=True,
        merges_itself=True,
        default_branch="DRONE_REPO_BRANCH",
        commit="DRONE_COMMIT_SHA",
        pipeline="DRONE_BUILD_NUMBER",
        url="{DRONE_BUILD_LINK}",
    ),
    # BRANCH_IS_PRIMARY may be true of several branches, so it does not name the default one.
    "Jenkins": System(
        "JENKINS_URL JENKINS_HOME JENKINS_SERVER_COOKIE",
        branch="CHANGE_BRANCH ghprbSourceBranch BRANCH_NAME GIT_BRANCH",
        tag="TAG_NAME",
        is_tag_ambiguous=True,
        pull_request="CHANGE_ID ghprbPullId",
        fork="CHANGE_FORK",
        repositories=(("ghprbAuthorRepoGitUrl", "ghprbGhRepository"),),
        merges_itself=True,
        commit="GIT_COMMIT",
        pipeline="BUILD_TAG",
        url="{BUILD_URL}",
    ),
    "AWS CodeBuild": System(
        "CODEBUILD_BUILD_ID CODEBUILD_BUILD_ARN",
        branch="CODEBUILD_WEBHOOK_HEAD_REF",
        pull_request="CODEBUILD_WEBHOOK_TRIGGER CODEBUILD_SOURCE_VERSION",
        hides_forks=True,
        commit="CODEBUILD_RESOLVED_SOURCE_VERSION",
    ),
    "TeamCity": System("TEAMCITY_VERSION", commit="BUILD_VCS_NUMBER"),
    "Bamboo": System("bamboo_planKey bamboo_buildKey", branch="bamboo_planRepository_branchName"),
    "GoCD": System("GO_PIPELINE_LABEL"),
    "Google Cloud Build": System("BUILDER_OUTPUT", branch="BRANCH_NAME", tag="TAG_NAME"),
}


def current_job() -> Job:
    """A container is often handed a system's branch or commit without its marker."""
    marked = next((system for system in SYSTEMS.values() if _flag(system.markers)), None)
    hinted = (s for s in SYSTEMS.values() if _first(f"{s.branch} {s.commit} {s.pipeline}"))
    system = marked or next(hinted, System(""))
    job = replace(_from_variables(system), is_ci=bool(marked or _flag("CI")))
    if system is GITHUB:
        job = _with_github_event(job)
    branch = job.branch or ""
    if tagged := _TAG_REF.fullmatch(branch):
        return replace(job, branch=None, tag=tagged[1])
    branch = _BRANCH_PREFIX.sub("", branch)
    if numbered := _QUEUE.fullmatch(branch) or _PULL_REF.fullmatch(branch):
        return replace(job, branch=None, pull_request=numbered[1], is_branch_guessed=True)
    return replace(job, branch=branch or None)


def _from_variables(system: System) -> Job:
    numbered = re.fullmatch(r"(?:pr/)?(\d{1,12})", _first(system.pull_request) or "")
    number = numbered[1] if numbered else None
    pairs = [(_first(source), _first(target)) for source, target in system.repositories]
    fork = _flag(system.fork) or next((_fork(*pair) for pair in pairs if all(pair)), None)
    # Azure says that it is a fork's, and not whose.
    if (system.hides_forks and number) or (fork or "").lower() == "true":
        fork = f"pr-{number}"
    try:
        url = system.url.format_map(os.environ)
    except KeyError:
        url = ""
    branch, tag = _first(system.branch), _first(system.tag)
    return Job(
        branch=branch,
        tag=None if system.is_tag_ambiguous and branch not in (None, tag) else tag,
        pull_request=number,
        fork=fork,
        default_branch=_first(system.default_branch),
        commit=_first(system.commit),
        pipeline=_first(system.pipeline),
        url=url or None,
        actor=_first(system.actor),
        merges_itself=system.merges_itself,
    )


def _with_github_event(job: Job) -> Job:
    """Many events run on the default branch, and only their payload says what they are about."""
    try:
        event = json.loads(Path(os.environ["GITHUB_EVENT_PATH"]).read_bytes())
    except (KeyError, OSError, ValueError):
        event = None

    def at(path: str) -> str | None:
        value: Any = event
        for key in path.split("."):
            value = value.get(key) if isinstance(value, dict) else None
        return str(value) if value else None

    job = replace(job, default_branch=at("repository.default_branch"))
    here = at("repository.full_name") or _first("GITHUB_REPOSITORY")
    if at("pull_request.merged"):
        return replace(job, branch=at("pull_request.base.ref"))
    if at("pull_request") or _first("GITHUB_HEAD_REF"):
        ref = _PULL_REF.fullmatch(_first("GITHUB_REF") or "")
        number = at("pull_request.number") or at("number") or (ref[1] if ref else "")
        # A fork that has been deleted has no repository.
        source = at("pull_request.head.repo.full_name") or at("pull_request.head.user.login")
        branch = at("pull_request.head.ref") or job.branch
        return replace(job, branch=branch, pull_request=number, fork=_fork(source, here))
    if at("workflow_run"):
        is_pull = (at("workflow_run.event") or "").startswith("pull_request")
        return replace(
            job,
            branch=at("workflow_run.head_branch") or "detached",
            pull_request="" if is_pull else None,
            fork=_fork(at("workflow_run.head_repository.full_name"), here),
        )
    if at("issue.pull_request"):
        return replace(job, branch=None, pull_request=at("issue.number"), is_branch_guessed=True)
    # A queue's commit names the branch, unless it is a squash or has a message of its own.
    if merge := _MERGE.match(at("merge_group.head_commit.message") or ""):
        number, owner, branch = merge.groups()
        fork = None if (here or "").lower().startswith(f"{owner.lower()}/") else owner
        return replace(job, branch=branch, pull_request=number, fork=fork, is_branch_guessed=True)
    if suite := next(filter(at, ("check_suite", "check_run.check_suite")), None):
        return replace(job, branch=at(f"{suite}.head_branch") or "detached")
    if _first("GITHUB_REF_TYPE") == "tag":
        return replace(job, tag=_first("GITHUB_REF_NAME"))
    return job


def _fork(source: str | None, target: str | None) -> str | None:
    """The owner of `source`, if it is another repository. Each is a path or a clone URL."""
    if not (source and target):
        return None
    ours, theirs = _repository(target), _repository(source)
    return None if theirs.lower() == ours.lower() else theirs.rpartition("/")[0] or theirs


def _repository(address: str) -> str:
    return re.sub(r"^(\w+://[^/]*/|[^/:]*:)|(\.git)?/?$", "", address)


def _first(names: str) -> str | None:
    return next(filter(None, map(os.environ.get, names.split())), None)


def _flag(names: str) -> str | None:
    value = _first(names)
    return None if (value or "").lower() in ("0", "false") else value
