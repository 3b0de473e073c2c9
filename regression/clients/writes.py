"""ClientWritesTest's writes, in SQLAlchemy on PyMySQL. It prints the error of a value that does not fit."""

import datetime as dt
import os
import warnings
from decimal import Decimal

import sqlalchemy as sa
from sqlalchemy import orm

warnings.filterwarnings("ignore", "Did not recognize type|Incomplete reflection")
env = os.environ
engine = sa.create_engine(
    sa.URL.create("mysql+pymysql", "root", None, "127.0.0.1", int(env["PORT"]), "lance.default"),
    connect_args={"init_command": "SET time_zone = '+00:00'"},
)
time = dt.datetime(2024, 2, 29, 23, 59, 58, 123000)
plain = [True, -128, 65535, -(2**31), 2**63 - 1, 2**64 - 1, 1.5, 0.1, Decimal("-12345678.90"), Decimal("9" * 45 + ".5")]
plain += ["it's \\ 😀", "\0é'".encode(), b"\xff'", {"a": [1, None]}, time.date(), time.time(), time, time]
nested = [[0.5, -2], ["a", None], {"a": 1, "b": "x"}, {"k": 2}]

with engine.begin() as connection:
    connection.exec_driver_sql(env["CREATE"])
    connection.exec_driver_sql(env["INSERT"])
    table = sa.Table(env["TABLE"], sa.MetaData(), autoload_with=connection)
    for column in list(table.c)[-len(nested) :]:
        column.type = sa.JSON()
    values = dict(zip(table.c.keys()[1:], plain + nested))
    connection.execute(table.insert(), {"id": 2, **values})
    assert connection.execute(table.insert(), [{"id": 3, **values}, {"id": 4, **values}]).rowcount == 2
    connection.execute(table.insert(), {"id": 5})
    *rows, nulls = connection.execute(table.select().order_by(table.c.id)).all()
    for row in rows:
        # SQLAlchemy gives a reflected DOUBLE as a Decimal.
        assert dict(row._mapping) == {**values, "id": row.id, "wide": Decimal("0.1")}, row
    assert set(nulls[1:]) == {None}


class Base(orm.DeclarativeBase):
    pass


class Note(Base):
    __tablename__ = env["TABLE"] + "_notes"
    id = orm.mapped_column(sa.BigInteger, primary_key=True, autoincrement=False)
    title = orm.mapped_column(sa.String(20), nullable=False)
    body = orm.mapped_column(sa.Text)
    done = orm.mapped_column(sa.Boolean)
    price = orm.mapped_column(sa.Numeric(10, 2))
    score = orm.mapped_column(sa.Float)
    seen = orm.mapped_column(sa.DateTime)
    data = orm.mapped_column(sa.LargeBinary)
    more = orm.mapped_column(sa.JSON)


Base.metadata.create_all(engine)
with orm.Session(engine) as session:
    fields = dict(title="a", body="b", done=False, price=Decimal("1.25"), score=0.5, seen=time, data=b"\0\xff'", more={"a": 1})
    session.add_all([Note(id=1, **fields), Note(id=2, **fields)])
    session.commit()
    session.get(Note, 1).title = "changed"
    session.delete(session.get(Note, 2))
    session.commit()
    note = session.scalars(sa.select(Note)).one()
    assert {key: getattr(note, key) for key in fields} == {**fields, "title": "changed"}

try:
    with engine.begin() as connection:
        connection.execute(table.insert(), {"id": 6, "tiny": 128})
except sa.exc.DBAPIError as error:
    print(error.orig.args[1])
