import { Fragment } from "react";
import styles from "./files.module.css";
import { namesOf, type Area } from "./places";
import { useText } from "./text";

export function Crumbs({ area, path, onOpen }: { area: Area; path: string; onOpen: (path: string) => void }) {
  const t = useText();
  const names = namesOf(path);
  return (
    <nav aria-label={t("location")} className={styles.crumbs}>
      {[t(`area.${area}`), ...names].map((name, depth) => (
        <Fragment key={depth}>
          {depth > 0 && <span aria-hidden>/</span>}
          <button
            type="button"
            className="truncate"
            title={name}
            aria-current={depth === names.length ? "location" : undefined}
            onClick={() => onOpen(names.slice(0, depth).join("/"))}
          >
            {name}
          </button>
        </Fragment>
      ))}
    </nav>
  );
}
