"""Acts out the world on an empty Gitea through its API, and backdates each event."""

import sqlite3
from contextlib import closing
from datetime import timedelta
from typing import Any

import httpx2

from agent.errors import SetupError
from harness.envs.gitea.seed.clock import Clock
from harness.envs.gitea.seed.history import email, write_history
from harness.envs.gitea.seed.world import FOUNDED, ME, PASSWORD, Issue, Organisation, Pull, Repository, World
from harness.envs.gitea.server.binary import TESTED_VERSION
from harness.envs.gitea.server.process import Server

ADMIN = "seeder"
HOUR = timedelta(hours=1)
TEAM_UNITS = ("repo.code", "repo.issues", "repo.pulls", "repo.releases", "repo.wiki")
TIDY_UP = """
    -- Nobody is left with the run of the machine.
    DELETE FROM email_address WHERE uid IN (SELECT id FROM user WHERE is_admin);
    DELETE FROM user WHERE is_admin;
    -- News feeds are filled from queues, in any order.
    DELETE FROM action;
    -- With nothing unread, reading an issue changes nothing.
    DELETE FROM notification;
    UPDATE issue_user SET is_read = 1;
    UPDATE issue SET updated_unix = (
        SELECT coalesce(max(created_unix), issue.created_unix) FROM comment WHERE issue_id = issue.id
    );
    UPDATE repository SET updated_unix = (SELECT max(updated_unix) FROM issue WHERE repo_id = repository.id);
    -- The real size depends on the version of Git and the length of a path.
    UPDATE repository SET size = 24576, git_size = 24576;
"""


async def populate(server: Server, world: World) -> None:
    account = ["--username", ADMIN, "--password", PASSWORD, "--email", email(ADMIN)]
    await server.command("admin", "user", "create", "--admin", *account)
    async with server.client() as client:
        with closing(sqlite3.connect(server.database, timeout=60)) as database:
            clock = Clock(database, FOUNDED)
            seeder = _Seeder(server, client, clock)
            await seeder.add_users(world)
            for organisation in world.organisations:
                await seeder.add_organisation(organisation)
            for repository in world.repositories:
                await seeder.add_repository(repository)
            await server.drain()
            clock.backdate()
            database.executescript(TIDY_UP)


class _Seeder:
    def __init__(self, server: Server, client: httpx2.AsyncClient, clock: Clock) -> None:
        self._server, self._client, self._clock = server, client, clock

    async def _call(self, user: str, request: str, **body: Any) -> Any:
        method, path = request.split()
        reply = await self._client.request(method, f"/api/v1{path}", json=body, auth=(user, PASSWORD))
        if not reply.is_success:
            raise SetupError(
                f"Seeding Gitea failed: {request} gave {reply.status_code} {reply.text[:300]}"
                f"{self._server.log_tail()}\n"
                f"The seed is made for Gitea {TESTED_VERSION}; set env.binary to that version."
            )
        return reply.json() if reply.content else None

    async def add_users(self, world: World) -> None:
        for handle, location in world.users.items():
            account = {"username": handle, "email": email(handle), "password": PASSWORD}
            await self._call(ADMIN, "POST /admin/users", **account, must_change_password=False)
            await self._call(handle, "PATCH /user/settings", location=location)

    async def add_organisation(self, organisation: Organisation) -> None:
        name = organisation.name
        await self._call(
            ME,
            "POST /orgs",
            username=name,
            description=organisation.description,
            location=organisation.location,
        )
        access = {"includes_all_repositories": True, "units_map": dict.fromkeys(TEAM_UNITS, "write")}
        for team, members in organisation.teams.items():
            created = await self._call(
                ME, f"POST /orgs/{name}/teams", name=team, permission="write", **access
            )
            for member in members:
                await self._call(ME, f"PUT /teams/{created['id']}/members/{member}")

    async def add_repository(self, repository: Repository) -> None:
        self._clock.advance(repository.commits[0].date)
        write_history(repository, self._server.data / "gitea-repositories", self._server.environment)
        api = f"/repos/{repository.path}"
        await self._call(ADMIN, f"POST /admin/unadopted/{repository.path}")
        await self._call(
            ME,
            f"PATCH {api}",
            private=False,
            description=repository.description,
            has_pull_requests=True,
            allow_fast_forward_only_merge=True,
        )
        await self._call(ME, f"PUT {api}/topics", topics=repository.topics)
        for user in repository.stargazers:
            await self._call(user, f"PUT /user/starred/{repository.path}")
        ids = {}
        for label, colour in repository.labels.items():
            ids[label] = (await self._call(ME, f"POST {api}/labels", name=label, color=colour))["id"]
        for milestone in repository.milestones:
            fields = {"title": milestone.title, "due_on": milestone.due.isoformat()}
            ids[milestone.title] = (await self._call(ME, f"POST {api}/milestones", **fields))["id"]
        for release in repository.releases:
            self._clock.advance(release.date)
            fields = {"tag_name": release.tag, "name": release.codename, "body": "Fixes and improvements."}
            await self._call(release.author, f"POST {api}/releases", **fields, target_commitish="main")
        for issue in repository.issues:
            await self._add_issue(api, issue, ids)
        for pull in repository.pulls:
            await self._add_pull(api, pull)

    async def _add_issue(self, api: str, issue: Issue, ids: dict[str, int]) -> None:
        self._clock.advance(issue.date)
        await self._call(
            issue.author,
            f"POST {api}/issues",
            title=issue.title,
            body=issue.body,
            labels=[ids[label] for label in issue.labels],
            assignees=[issue.assignee] if issue.assignee else [],
            milestone=ids[issue.milestone] if issue.milestone else 0,
        )
        for comment in issue.comments:
            self._clock.advance(self._clock.now + HOUR)
            await self._call(comment.author, f"POST {api}/issues/{issue.number}/comments", body=comment.text)
        if issue.closed_by:
            self._clock.advance(self._clock.now + HOUR)
            await self._call(issue.closed_by, f"PATCH {api}/issues/{issue.number}", state="closed")

    async def _add_pull(self, api: str, pull: Pull) -> None:
        self._clock.advance(pull.commit.date)
        fields = {"title": pull.title, "head": pull.branch, "base": "main", "reviewers": [pull.reviewer]}
        await self._call(pull.commit.author, f"POST {api}/pulls", **fields, body="Ready for review.")
        if pull.merged:
            self._clock.advance(self._clock.now + HOUR)
            # A merge commit would carry the real time.
            await self._call(pull.reviewer, f"POST {api}/pulls/{pull.number}/merge", Do="fast-forward-only")
