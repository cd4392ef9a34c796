import { SwapOutlined } from "@ant-design/icons";
import { Dropdown } from "antd";
import { useNavigate } from "react-router";
import { Initial } from "@/ui/Initial";
import { paths } from "./paths";
import { useShownProject } from "./ProjectScope";
import { useProjects } from "./session";
import styles from "./Shell.module.css";
import { useText } from "./text";

const LISTED = 12;

export function ProjectSwitcher() {
  const t = useText();
  const navigate = useNavigate();
  const projects = useProjects().data ?? [];
  const shown = useShownProject();
  const items = projects.slice(0, LISTED).map(({ name }) => ({ key: paths.home(name), label: name }));

  return (
    <Dropdown
      trigger={["click"]}
      autoFocus
      menu={{
        items: [...items, { type: "divider" }, { key: paths.projects(), label: t("allProjects") }],
        selectedKeys: shown ? [paths.home(shown.name)] : [],
        onClick: ({ key }) => void navigate(key),
      }}
    >
      <button className={styles.switcher} aria-label={t("switchProject")} aria-haspopup="menu">
        <Initial name={shown?.name ?? "·"} />
        <span className={styles.label}>
          <small>{t("project")}</small>
          <strong className="truncate">{shown?.name ?? t("allProjects")}</strong>
        </span>
        <SwapOutlined aria-hidden className={styles.hint} />
      </button>
    </Dropdown>
  );
}
