import { PlusOutlined, ProjectOutlined, SearchOutlined, SettingOutlined } from "@ant-design/icons";
import { Button, Tag } from "antd";
import { useState } from "react";
import { Link } from "react-router";
import { paths } from "@/app/paths";
import { useMe, useProjects, type Project } from "@/app/session";
import { useAddress } from "@/ui/address";
import { Initial } from "@/ui/Initial";
import { Page, Toolbar } from "@/ui/Page";
import { SearchBox } from "@/ui/SearchBox";
import { Empty, Loaded } from "@/ui/states";
import { Time } from "@/ui/time";
import { NewProjectDialog } from "./NewProjectDialog";
import styles from "./projects.module.css";
import { useText } from "./text";

const SHOWN_AT_FIRST = 120;

export function ProjectsPage() {
  const t = useText();
  const me = useMe();
  const projects = useProjects();
  const [address, change] = useAddress();
  const [creating, setCreating] = useState(false);
  const [all, setAll] = useState(false);
  const search = address.get("search") ?? "";
  const create = (
    <Button type="primary" icon={<PlusOutlined aria-hidden />} onClick={() => setCreating(true)}>
      {t("new")}
    </Button>
  );

  function list(every: Project[]) {
    const found = every
      .filter(({ name, description }) => `${name}\n${description}`.toLowerCase().includes(search.trim().toLowerCase()))
      .sort((one, other) => Number(other.is_member) - Number(one.is_member) || one.name.localeCompare(other.name));
    const shown = all ? found : found.slice(0, SHOWN_AT_FIRST);
    if (!every.length) {
      return (
        <div className="panel">
          <Empty icon={<ProjectOutlined />} title={t("none")} description={t("noneHelp", { name: me.username })}>
            {create}
          </Empty>
        </div>
      );
    }
    return (
      <>
        <Toolbar>
          <SearchBox value={search} onChange={(text) => change({ search: text })} placeholder={t("search")} />
        </Toolbar>
        {!found.length && (
          <Empty icon={<SearchOutlined />} title={t("noMatch", { search })}>
            <Button onClick={() => change({ search: null })}>{t("showAll")}</Button>
          </Empty>
        )}
        <ul className={styles.grid}>
          {shown.map((project) => (
            <ProjectCard key={project.id} project={project} />
          ))}
        </ul>
        {shown.length < found.length && (
          <Button onClick={() => setAll(true)}>{t("showMore", { count: found.length - shown.length })}</Button>
        )}
      </>
    );
  }

  return (
    <Page title={t("title")} description={t("intro")} actions={!!projects.data?.length && create}>
      <Loaded query={projects}>{list}</Loaded>
      {creating && <NewProjectDialog onClose={() => setCreating(false)} />}
    </Page>
  );
}

function ProjectCard({ project }: { project: Project }) {
  const t = useText();
  const { name, description } = project;
  return (
    <li className={`panel ${styles.card}`}>
      <div className={styles.row}>
        <Initial name={name} />
        <Link to={paths.home(name)} className={`${styles.name} truncate`} title={name}>
          {name}
        </Link>
        <Tag>{project.is_member ? t(`role.${project.role}`) : t("asAdmin")}</Tag>
      </div>
      <p data-empty={!description}>{description || t("noDescription")}</p>
      <footer>
        <span>
          {t("created")} <Time at={project.created_at} />
        </span>
        <Link to={paths.settings(name)} className={styles.settings} aria-label={t("settingsOf", { name })}>
          <SettingOutlined aria-hidden />
        </Link>
      </footer>
    </li>
  );
}
