import { EyeOutlined, FileOutlined, TableOutlined } from "@ant-design/icons";
import { Fragment } from "react";
import { Link } from "react-router";
import { paths } from "@/app/paths";
import { useProject } from "@/app/session";
import { useAddress } from "@/ui/address";
import { SearchBox } from "@/ui/SearchBox";
import { Loaded } from "@/ui/states";
import { type Source, useTables } from "./queries";
import styles from "./sources.module.css";
import { useText } from "./text";

const ICONS = { table: <TableOutlined />, view: <EyeOutlined />, file: <FileOutlined /> };

export function TableList({ source, chosen }: { source: Source; chosen: string | null }) {
  const [t, project] = [useText(), useProject().name];
  const [address, change] = useAddress();
  const search = address.get("search") ?? "";
  return (
    <nav className={`panel ${styles.tables}`} aria-label={t("tables.title")}>
      <header>
        <SearchBox
          width="100%"
          value={search}
          onChange={(text) => change({ search: text })}
          placeholder={t("tables.search")}
        />
      </header>
      <Loaded query={useTables(source.name, search)}>
        {({ items, is_complete: isComplete }) => (
          <ul>
            {items.map(({ reference, schema_name: schema, name, kind, description }, place) => (
              <Fragment key={reference}>
                {schema && schema !== items[place - 1]?.schema_name && (
                  <li className={`truncate ${styles.schema}`}>{schema}</li>
                )}
                <li>
                  <Link
                    to={paths.source(project, source.name, { table: reference, search: search || undefined })}
                    aria-current={reference === chosen}
                    title={description ? `${name}\n${description}` : name}
                  >
                    <span aria-hidden>{ICONS[kind]}</span>
                    <span className="truncate">{name}</span>
                  </Link>
                </li>
              </Fragment>
            ))}
            {!items.length && <li className={styles.remark}>{t(search ? "tables.noMatch" : "tables.none")}</li>}
            {!isComplete && <li className={styles.remark}>{t("tables.more")}</li>}
          </ul>
        )}
      </Loaded>
    </nav>
  );
}
