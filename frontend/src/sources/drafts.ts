import type { Address, Kind, Source } from "./queries";

export const KINDS: Record<Kind, string> = {
  postgresql: "PostgreSQL",
  mysql: "MySQL / MariaDB",
  sqlite: "SQLite",
  s3: "S3 / MinIO",
};

const BLANK = {
  name: "",
  description: "",
  host: "",
  port: "",
  database: "",
  bucket: "",
  prefix: "",
  region: "",
  path: "",
  username: "",
  password: "",
  ca_certificate: "",
};
export type TextName = keyof typeof BLANK;
export const TEXT_NAMES = Object.keys(BLANK) as TextName[];

/** A source's form, as it is typed. */
export type Draft = typeof BLANK & { kind: Kind; tls: Tls };
type Tls = "prefer" | "require" | "verify" | "off";

export const tlsChoices = (kind: Kind): [Tls, ...Tls[]] =>
  kind === "s3" ? ["verify", "off"] : ["prefer", "require", "verify", "off"];

export const usualPort = ({ kind, tls }: Draft) =>
  kind === "s3" ? (tls === "off" ? "80" : "443") : kind === "mysql" ? "3306" : "5432";

export function draftOf(source?: Source): Draft {
  const given = Object.entries(source?.address ?? {}).map(([name, value]) => [name, String(value ?? "")]);
  const named = source && { name: source.name, description: source.description };
  return { ...BLANK, kind: "postgresql", tls: "prefer", ...named, ...(Object.fromEntries(given) as Partial<Draft>) };
}

export function addressOf(draft: Draft): Address {
  const { kind, tls } = draft;
  if (kind === "sqlite") return { kind, path: draft.path };
  const server = {
    host: draft.host,
    port: draft.port ? Number(draft.port) : null,
    username: draft.username.trim(),
    ca_certificate: draft.ca_certificate || null,
  };
  if (kind !== "s3") return { kind, ...server, tls, database: draft.database.trim() };
  const bucket = { bucket: draft.bucket.trim(), prefix: draft.prefix, region: draft.region.trim() || null };
  return { kind, ...server, ...bucket, tls: tls === "off" ? tls : "verify" };
}

export function hasAddress({ kind, path, host, bucket, database, username }: Draft): boolean {
  return Boolean(kind === "sqlite" ? path : host && (kind === "s3" ? bucket : database && username));
}
