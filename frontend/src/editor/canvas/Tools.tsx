import { ApartmentOutlined, QuestionCircleOutlined } from "@ant-design/icons";
import { Panel } from "@xyflow/react";
import { Button, Popover, Tooltip } from "antd";
import { memo, type ReactNode } from "react";
import { useCommands } from "../commands";
import { KEYS } from "../shortcuts";
import { graphOf, useEditor } from "../store";
import { useText } from "../text";
import styles from "./canvas.module.css";

export const Tools = memo(function Tools() {
  const t = useText();
  const commands = useCommands();
  const readOnly = useEditor((state) => state.readOnly);
  const possible = {
    undo: useEditor(({ history }) => history.past.length > 0),
    redo: useEditor(({ history }) => history.future.length > 0),
    arrange: useEditor((state) => graphOf(state).tasks.length > 0),
  };
  const tool = (name: keyof typeof possible, icon: ReactNode) => (
    <Tooltip title={`${t(`commands.${name}`)} (${KEYS[name].join(" ")})`} placement="bottom">
      <Button
        type="text"
        icon={icon}
        aria-label={t(`commands.${name}`)}
        disabled={readOnly || !possible[name]}
        onClick={commands[name]}
      />
    </Tooltip>
  );
  return (
    <Panel position="top-left" className={styles.tools}>
      {tool("undo", <Turn />)}
      {tool("redo", <Turn mirrored />)}
      <hr />
      {tool("arrange", <ApartmentOutlined rotate={-90} />)}
      <Popover trigger="click" placement="bottomLeft" content={<Help />}>
        <Button type="text" icon={<QuestionCircleOutlined />} aria-label={t("help.title")} data-help />
      </Popover>
    </Panel>
  );
});

/** The icon set's undo and redo are two circles that can hardly be told apart. */
function Turn({ mirrored }: { mirrored?: boolean }) {
  return (
    <svg aria-hidden width="16" height="16" className={styles.turn} data-mirrored={mirrored}>
      <path d="M5.5 2.5 2.5 5.5l3 3M2.5 5.5h7a4 4 0 0 1 0 8h-3" />
    </svg>
  );
}

function Help() {
  const t = useText();
  const keys = (names: readonly string[]) => names.map((name) => <kbd key={name}>{name}</kbd>);
  return (
    <div className={styles.help}>
      <h3>{t("help.title")}</h3>
      <dl>
        {(Object.keys(KEYS) as (keyof typeof KEYS)[]).map((name) => (
          <div key={name}>
            <dt>{t(`commands.${name}`)}</dt>
            <dd>{keys(KEYS[name])}</dd>
          </div>
        ))}
        <div>
          <dt>{t("help.several")}</dt>
          <dd>{keys(["Shift", t("help.drag")])}</dd>
        </div>
      </dl>
      <h3>{t("help.edges")}</h3>
      {(["order", "file", "value"] as const).map((kind) => (
        <p key={kind}>
          <svg width="32" height="8" aria-hidden>
            <path d="M0 4H32" className={styles.link} data-link={kind} />
          </svg>
          {t(`help.${kind}`)}
        </p>
      ))}
    </div>
  );
}
