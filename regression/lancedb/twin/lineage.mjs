// Follows the ids and versions of one copy's rows. The copies number their versions differently, so versions are told by their steps.
const COLUMNS = ["id", "_row_created_at_version", "_row_last_updated_at_version"];

export class Lineage {
  versions = [];
  rowIds = new Map();
  owners = new Map();

  /** After each step. */
  async note(copy) {
    copy.forget();
    this.versions.push(await copy.read((table) => table.version()));
  }

  /** Gives { stamps, rowIds, moved }: for each row its steps and its row id, and the rows that have lost their row id or have another's. */
  async read(copy) {
    const rows = await copy.read((table) => table.query().select(COLUMNS).withRowId().limit(1_000_000).toArray());
    if (typeof rows === "string") return { stamps: [rows], rowIds: [], moved: [] };
    const step = (version) => this.versions.findIndex((last) => last >= version);
    const moved = rows.filter(({ id, _rowid }) => (this.rowIds.get(id) ?? _rowid) !== _rowid || (this.owners.get(_rowid) ?? id) !== id);
    for (const { id, _rowid } of rows) {
      this.rowIds.set(id, _rowid);
      this.owners.set(_rowid, id);
    }
    return {
      stamps: rows.flatMap((row) => [`${row.id} created in step ${step(row[COLUMNS[1]])}`, `${row.id} updated in step ${step(row[COLUMNS[2]])}`]),
      rowIds: rows.map(({ id, _rowid }) => `${id} has row id ${_rowid}`),
      moved: moved.map(({ id, _rowid }) => `${id} has row id ${_rowid}`),
    };
  }
}
