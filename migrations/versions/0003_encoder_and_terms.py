"""Add the encoder's table and settings, and have everything that rests on terms built again.

Long words, numbers and acronyms give other terms from here on. The published space and the trained versions
serve with the terms that are unchanged, until the jobs that are queued here have replaced them.
"""

import time
import uuid
from compression import zstd

import numpy as np
import safetensors.numpy
import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"

NUMBER = sa.BigInteger().with_variant(sa.Integer(), "sqlite")


def _complete_space(connection: sa.Connection, space: int) -> None:
    """Give a space the arrays that it lacks. A damaged one is left for the reindex."""
    stored = sa.text(
        "SELECT \"array\" FROM space_arrays WHERE space = :space AND part = 'space' AND name = :name"
    )
    try:
        packed = {
            name: connection.scalar(stored, {"space": space, "name": name}) or b"" for name in ("keys", "idf")
        }
        sampled, terms = (len(safetensors.numpy.load(zstd.decompress(packed[n][1:]))[n]) for n in packed)
    except zstd.ZstdError, safetensors.SafetensorError:
        return
    arrays = {
        "weighting": np.array([0, 0, 1.2]),
        "encoder_centre": np.empty(0, np.float32),
        "capitalised": np.zeros(terms, np.float32),
        "numbers": np.zeros(sampled, np.int64),
        "sample.embeddings": np.empty((sampled, 0), np.int8),
        "sample.fields.starts": np.zeros(sampled + 1, np.int64),
        "sample.fields.terms": np.empty(0, np.uint32),
        "sample.fields.values": np.empty(0, np.float32),
    }
    insert = sa.text(
        "INSERT INTO space_arrays (space, part, name, \"array\") VALUES (:space, 'space', :name, :array)"
    )
    for name, array in arrays.items():
        frame = zstd.compress(
            safetensors.numpy.save({name: array}), options={zstd.CompressionParameter.checksum_flag: 1}
        )
        connection.execute(insert, {"space": space, "name": name, "array": b"\x01" + frame})


def _queue(connection: sa.Connection, **job: object) -> None:
    number = connection.scalar(
        sa.text("UPDATE installation SET last_number = last_number + 1 RETURNING last_number")
    )
    job |= {
        "number": number,
        "id": uuid.uuid4().hex,
        "basis": 0,
        "state": "queued",
        "progress": 0.0,
        "created_at": time.time(),
    }
    columns = (sa.column(name, sa.JSON() if name == "params" else None) for name in job)
    connection.execute(sa.insert(sa.table("jobs", *columns)), job)


def upgrade() -> None:
    op.create_table(
        "embeddings",
        sa.Column("document", NUMBER, nullable=False),
        sa.Column("encoder", sa.Integer(), nullable=False),
        sa.Column("vector", sa.LargeBinary(), nullable=False),
        sa.ForeignKeyConstraint(["document"], ["documents.number"], ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("document", "encoder"),
    )
    for column in (
        sa.Column("per_day", sa.Double(), nullable=False, server_default="0"),
        sa.Column("encoder_mode", sa.Text(), nullable=False, server_default="off"),
        sa.Column("encoder_model", sa.Text(), nullable=False, server_default=""),
        sa.Column("encoder_ready_at", NUMBER),
        sa.Column("space_encoder", sa.Text()),
    ):
        op.add_column("installation", column)
    op.execute("DELETE FROM models")
    # No checkpoint counts, so the context vectors are made again from the documents.
    op.execute("UPDATE installation SET space_arrival = 0")
    connection = op.get_bind()
    if space := connection.scalar(sa.text("SELECT space FROM installation")):
        _complete_space(connection, space)
        _queue(connection, kind="reindex", params={})
    serving = sa.text(
        "SELECT v.profile, v.kind, v.params FROM versions v"
        " JOIN profiles p ON (p.number, p.version) = (v.profile, v.number)"
    ).columns(params=sa.JSON())
    for profile, kind, params in connection.execute(serving).all():
        _queue(connection, kind=kind, profile=profile, promote="always", params=params)
