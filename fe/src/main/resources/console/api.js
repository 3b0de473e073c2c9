// A statement has 30 s, so a frontend that takes longer hangs.
const PATIENCE_MS = 35_000;

// The login lasts as long as the tab. No cookie is used, so no other site can ride on it.
export const user = () => sessionStorage.getItem("user");

/** What the user could do when the last answer came. It only decides what is offered; the server checks every statement. */
export const rights = () => JSON.parse(sessionStorage.getItem("rights")) ?? { SHOW: [], SELECT: [], ALTER: [] };

/** The key names a catalog, and may go on to a database and a table. */
export const may = (privilege, { catalog, database, table }) =>
  rights()[privilege].some((scope) => scope.every((name, depth) => name === [catalog, database, table][depth]));

export const mayChange = (key) => rights().mutable && may("ALTER", key);

export async function call(route, request = {}) {
  const [response, answer] = await fetch(`/console/api/${route}`, {
    method: "POST",
    headers: { "Content-Type": "application/json", Authorization: `Bearer ${sessionStorage.getItem("token")}` },
    body: JSON.stringify(request),
    signal: AbortSignal.timeout(PATIENCE_MS),
  })
    .then(async (reply) => [reply, await reply.json()])
    .catch(() => {
      throw new Error("The frontend does not answer; open another one's console, or see its log");
    });
  if (response.status === 401) sessionStorage.clear();
  if (!response.ok) throw Object.assign(new Error(answer.error), { status: response.status });
  if (answer.rights && user() !== null) sessionStorage.setItem("rights", JSON.stringify(answer.rights));
  return answer;
}

/** Listings ignore case, but two tables may differ by nothing else. */
export async function callAbout(route, key) {
  const answer = await call(route, key);
  const isOfTable = (row) => (row.TABLE_SCHEMA ?? row.DbName) === key.database && (row.TABLE_NAME ?? row.TableName) === key.table;
  return { ...answer, rows: answer.rows.filter(isOfTable) };
}

export async function logIn(name, password) {
  const { token } = await call("login", { user: name, password });
  sessionStorage.setItem("token", token);
  sessionStorage.setItem("user", name);
}

export const logOut = () => call("logout").finally(() => sessionStorage.clear());
