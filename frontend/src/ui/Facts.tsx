import { DisconnectOutlined } from "@ant-design/icons";
import type { ComponentType, ReactNode } from "react";
import styles from "./Facts.module.css";
import { useCommonText } from "./text";

/** A row of small facts below a page's title. `connected` is false while the page's stream is cut. */
export function Facts({ connected = true, children }: { connected?: boolean; children: ReactNode }) {
  const t = useCommonText();
  return (
    <ul className={styles.facts}>
      {children}
      {!connected && (
        <li role="alert" className={styles.offline}>
          <DisconnectOutlined aria-hidden />
          {t("reconnecting")}
        </li>
      )}
    </ul>
  );
}

export function Fact({ icon, label, children }: { icon: ReactNode; label: string; children: ReactNode }) {
  return (
    <li title={label}>
      <span aria-hidden>{icon}</span>
      <span className="offscreen">{label}</span>
      <span className="truncate">{children}</span>
    </li>
  );
}

type Listed = readonly [icon: ComponentType, label: string, value: ReactNode];

/** Those without a value are left out. */
export function FactList({ facts, connected }: { facts: readonly Listed[]; connected: boolean }) {
  return (
    <Facts connected={connected}>
      {facts.map(
        ([Icon, label, value]) =>
          value && (
            <Fact key={label} icon={<Icon />} label={label}>
              {value}
            </Fact>
          ),
      )}
    </Facts>
  );
}
