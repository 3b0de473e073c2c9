"""ClientTourTest's tour, in SQLAlchemy on PyMySQL, which binds parameters in the client."""

import os
import warnings

import sqlalchemy as sa

warnings.filterwarnings("ignore", "Did not recognize type 'array'")
env = os.environ
table = env["TABLE"]
engine = sa.create_engine(
    sa.URL.create("mysql+pymysql", env["LOGIN"], env["MYSQL_PWD"], "127.0.0.1", int(env["PORT"]), "lance.default")
)

print(*sa.inspect(engine).get_table_names())
print(*(column["name"] for column in sa.inspect(engine).get_columns(table)))
with engine.begin() as connection:
    connection.execute(sa.text(f"CREATE INDEX i ON {table} (embedding) USING ANN PROPERTIES ('index_type'='IVF_FLAT')"))
    print(*(index["name"] for index in sa.inspect(engine).get_indexes(table)))
    search = sa.text(
        "SELECT id, title FROM vector_search('table'=:table, 'column'='embedding', 'query_vector'=:vector, 'top_k'=:k)"
    )
    print(*connection.execute(search, {"table": f"lance.default.{table}", "vector": env["VECTOR"], "k": 1}).one())
