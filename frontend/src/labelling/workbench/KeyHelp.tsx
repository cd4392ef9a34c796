import type { ReactNode } from "react";
import { create } from "zustand";
import type { Labelling } from "../queries";
import { useKeys } from "./keys";
import { useBenchText } from "./text";
import styles from "./workbench.module.css";

const KEYS = {
  boxes: { addBox: ["Space"], moveBox: ["← ↑ ↓ →"], resizeBox: ["Shift", "← ↑ ↓ →"], byPixel: ["Alt"] },
  spans: { word: ["← →"], stretch: ["Shift", "← →"], byCharacter: ["Alt"], mark: ["Space"] },
  places: { select: ["[", "]"], deselect: ["Esc"], remove: ["Delete"] },
  image: { zoom: ["+", "-"] },
  audio: { play: ["Space"], seek: ["← →"] },
  text: {},
} as const;
type KeysOf<Each> = Each extends unknown ? keyof Each : never;
type Action = KeysOf<(typeof KEYS)[keyof typeof KEYS]>;

/** It stays folded from one item to the next. */
const useOpen = create(() => true);

/** Beside the name of what it does, and no part of that name. */
export function Key({ children }: { children: ReactNode }) {
  return (
    <kbd aria-hidden className={styles.key} data-tiny={children === "," || children === "."}>
      {children}
    </kbd>
  );
}

export function KeyHelp({ labelling: { task, medium } }: { labelling: Labelling }) {
  const [t, open] = [useBenchText(), useOpen()];
  useKeys({ "?": () => useOpen.setState(!open) });
  const own = Object.entries({ ...(task !== "classes" && { ...KEYS[task], ...KEYS.places }), ...KEYS[medium] });
  const rows = [...own, ["find", ["/"]]] as [Action | "find", string[]][];
  return (
    <details className={styles.help} open={open} onToggle={({ currentTarget }) => useOpen.setState(currentTarget.open)}>
      <summary>
        {t("keys.title")} <Key>?</Key>
      </summary>
      <dl>
        {rows.map(([action, keys]) => (
          <div key={action}>
            <dt>{t(`keys.${action}`)}</dt>
            <dd>
              {keys.map((key) => (
                <kbd key={key} className={styles.key}>
                  {key}
                </kbd>
              ))}
            </dd>
          </div>
        ))}
      </dl>
    </details>
  );
}
