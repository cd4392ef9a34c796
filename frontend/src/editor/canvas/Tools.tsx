import { ApartmentOutlined, QuestionCircleOutlined, RollbackOutlined } from "@ant-design/icons";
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
      {tool("undo", <RollbackOutlined style={{ scale: "1 -1" }} />)}
      {tool("redo", <RollbackOutlined style={{ scale: "-1" }} />)}
      <hr />
      {tool("arrange", <ApartmentOutlined rotate={-90} />)}
      <Popover trigger="click" placement="bottomLeft" content={<Help />}>
        <Button type="text" icon={<QuestionCircleOutlined />} aria-label={t("help.title")} data-help />
      </Popover>
    </Panel>
  );
});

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
