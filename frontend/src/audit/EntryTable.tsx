import { Table, type TableColumnsType } from "antd";
import { Link } from "react-router";
import { paths } from "@/app/paths";
import { formatInstant } from "@/ui/time";
import styles from "./audit.module.css";
import type { Entry } from "./queries";
import { detailNames, subjects, useText, verbs } from "./text";

const TONES = {
  adding: ["add", "create", "grant", "import", "register", "submit", "upload"],
  removing: ["delete", "leave", "remove", "revoke", "terminate", "withdraw"],
  refused: ["fail", "throttle"],
};

/** They make the target a link, and are not shown. */
const IDS = ["run", "pipeline", "study"];

function isKeyOf<Of extends object>(of: Of, key: string): key is keyof Of & string {
  return Object.hasOwn(of, key);
}

function Action({ action }: { action: string }) {
  const t = useText();
  const [subject = "", verb = ""] = action.split(".");
  const tone = Object.entries(TONES).find(([, members]) => members.includes(verb))?.[0];
  const known = isKeyOf(subjects, subject) && isKeyOf(verbs, verb);
  return (
    <span className={styles.action} data-tone={tone} title={action}>
      {known ? t(`verbs.${verb}`, { subject: t(`subjects.${subject}`) }) : action}
    </span>
  );
}

function spell(value: unknown): string {
  if (Array.isArray(value)) return value.map(spell).join(", ") || "–";
  if (typeof value === "string") return value || "–";
  if (value && typeof value === "object" && "from" in value && "to" in value) {
    return `${spell(value.from)} → ${spell(value.to)}`;
  }
  return value === null ? "–" : JSON.stringify(value);
}

function Details({ details }: Pick<Entry, "details">) {
  const t = useText();
  const shown = Object.entries(details).filter(([name, value]) => !IDS.includes(name) && spell(value) !== "–");
  return (
    <div className={styles.details}>
      {shown.map(([name, value]) => (
        <span key={name} className="truncate" title={spell(value)}>
          <span className="quiet">
            {isKeyOf(detailNames, name) ? t(`detailNames.${name}`) : name.replaceAll("_", " ")}
          </span>{" "}
          {spell(value)}
        </span>
      ))}
    </div>
  );
}

function Target({ entry: { action, target, project, details } }: { entry: Entry }) {
  let address: string | undefined;
  if (project && !action.endsWith(".delete")) {
    if (typeof details.run === "string") address = paths.run(project, details.run);
    else if (typeof details.pipeline === "number") address = paths.pipeline(project, details.pipeline);
    else if (typeof details.study === "number") address = paths.study(project, details.study);
  }
  return (
    <div className="truncate" title={target}>
      {address ? <Link to={address}>{target}</Link> : target}
    </div>
  );
}

interface EntryTableProps {
  entries: Entry[];
  withProject: boolean;
  onUser: (name: string) => void;
}

export function EntryTable({ entries, withProject, onUser }: EntryTableProps) {
  const t = useText();
  const columns: TableColumnsType<Entry> = [
    {
      title: t("time"),
      width: 190,
      render: (_, { at }) => (
        <time dateTime={at} className="numeric quiet">
          {formatInstant(at)}
        </time>
      ),
    },
    {
      title: t("user"),
      width: 140,
      render: (_, { username: name }) =>
        name ? (
          <button className={`${styles.user} truncate`} title={t("onlyUser", { name })} onClick={() => onUser(name)}>
            {name}
          </button>
        ) : (
          <span className="quiet">{t("unknownUser")}</span>
        ),
    },
    { title: t("action"), width: 190, render: (_, { action }) => <Action action={action} /> },
    { title: t("target"), width: "20%", render: (_, entry) => <Target entry={entry} /> },
    { title: t("project"), width: 140, dataIndex: "project", ellipsis: true, hidden: !withProject },
    { title: t("details"), render: (_, { details }) => <Details details={details} /> },
  ];
  return (
    <Table<Entry>
      size="middle"
      tableLayout="fixed"
      rowKey="id"
      scroll={{ x: withProject ? 1100 : 860 }}
      pagination={false}
      dataSource={entries}
      columns={columns}
    />
  );
}
