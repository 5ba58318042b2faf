"""Names of any length in PostgreSQL, and the indexes that keep each step of a pruning short."""

from alembic import op

revision = "0006"
down_revision = "0005"


def upgrade() -> None:
    op.create_index("shapes_by_body", "shapes", ["body_hash"])
    op.create_index("baselines_by_source", "baselines", ["source_response_id"])
    op.create_index("requests_by_name", "requests", ["name"], postgresql_using="hash")
    if op.get_bind().dialect.name == "postgresql":
        op.drop_constraint("one_request", "requests")
