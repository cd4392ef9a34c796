import type { Terminal as Screen } from "@xterm/xterm";
import { Button } from "antd";
import { type ReactNode, useEffect, useRef, useState } from "react";
import { useDark } from "@/app/preferences";
import { connect, type ConnectionState, stayConnected } from "./connection";
import { themeOf } from "./look";
import { makeScreen } from "./screen";
import styles from "./terminal.module.css";
import { useText } from "./text";

interface TerminalProps {
  /** Of the WebSocket. */
  address: string;
  /** Why no shell can be opened any more. The screen stays. */
  obstacle?: ReactNode;
  /** Its shell outlives the connection, which is made anew when it is lost. */
  lasting?: boolean;
  /** Controls for the bar above the screen. */
  children?: ReactNode;
}

/** Import it lazily: it brings xterm.js. Give it a new `key` with a new address. */
export default function Terminal({ address, obstacle, lasting, children }: TerminalProps) {
  const t = useText();
  const dark = useDark();
  const place = useRef<HTMLDivElement>(null);
  const [screen, setScreen] = useState<Screen>();
  const [state, setState] = useState<ConnectionState>({ kind: "connecting" });
  const [shells, setShells] = useState(1);

  useEffect(() => {
    if (!place.current) return;
    const making = makeScreen(place.current);
    void making.then(setScreen);
    return () => void making.then((made) => made.dispose());
  }, []);
  useEffect(() => {
    if (screen) Object.assign(screen.options, { theme: themeOf(dark) });
  }, [screen, dark]);
  useEffect(() => {
    screen?.focus();
    return screen && (lasting ? stayConnected : connect)(address, screen, setState);
  }, [screen, address, lasting, shells]);

  function openAgain() {
    screen?.reset();
    setState({ kind: "connecting" });
    setShells(shells + 1);
  }

  const isOver = !["connecting", "reconnecting", "open"].includes(state.kind);
  const words =
    state.kind === "refused" ? state.message : t(state.kind, state.kind === "exited" ? { code: state.code } : {});
  return (
    <section className={styles.terminal} aria-label={t("label")}>
      <div className={styles.bar} data-state={state.kind}>
        {children}
        <span role="status" className={styles.state}>
          {(isOver && obstacle) || words}
        </span>
        {state.kind === "open" && <span className="quiet">{t("leave")}</span>}
        {isOver && !obstacle && !(lasting && state.kind === "exited") && (
          <Button size="small" onClick={openAgain}>
            {t(lasting ? "reconnect" : "again")}
          </Button>
        )}
      </div>
      {/* Keys such as Escape are the shell's, and not the page's. */}
      <div className={styles.screen} onKeyDown={(event) => event.stopPropagation()}>
        <div ref={place} />
      </div>
    </section>
  );
}
