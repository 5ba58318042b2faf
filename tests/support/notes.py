"""A small service of private notes, whose access checks a test can switch off."""

import itertools

from support.service import Reply

PROFILES = """
auth: alice
auth_profiles:
  alice: {bearer: alice-token-5f2c}
  bob: {bearer: bob-token-91ad}
"""


class Notes:
    def __init__(self, service):
        self.faults = set()
        self._service, self._ids = service, itertools.count(1)
        service["/me"] = self._guarded(lambda user, _: {"id": user, "name": user.title()})
        service["/notes"] = self._guarded(self._collection)
        service["/plans"] = [{"id": 1, "name": "free"}, {"id": 2, "name": "paid"}]
        service["/plans/1"] = {"id": 1, "name": "free"}
        self.seed()

    def seed(self):
        """Anew, and so with other ids."""
        self.rows = {}
        for user, text in (("alice", "milk"), ("alice", "tea"), ("bob", "nails")):
            self.add(user, text)

    def add(self, user, text):
        number = next(self._ids)
        self.rows[number] = user, {"id": number, "text": text}
        self._service[f"/notes/{number}"] = self._guarded(self._member)
        return self.rows[number][1]

    def _guarded(self, page):
        def answer(call):
            user = call.headers.get("authorization", "").removeprefix("Bearer ").partition("-")[0]
            is_in = user in ("alice", "bob") or "no login" in self.faults
            return page(user, call) if is_in else Reply({"error": "log in"}, 401)

        return answer

    def _collection(self, user, call):
        if call.method == "POST":
            return Reply(self.add(user, call.json["text"]), 201)
        sees_all = f"{user} lists all" in self.faults
        return {
            "items": [r for owner, r in self.rows.values() if owner in (user, None) or sees_all]
        }

    def _member(self, user, call):
        owner, row = self.rows.get(number := int(call.path.split("/")[2]), (None, None))
        if row is None or (owner != user and f"anyone may {call.method}" not in self.faults):
            return Reply({"error": "no such note"}, 404)
        return self.rows.pop(number)[1] if call.method == "DELETE" else row
