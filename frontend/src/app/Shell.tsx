import {
  AimOutlined,
  ApiOutlined,
  AppstoreOutlined,
  AuditOutlined,
  BarChartOutlined,
  BellOutlined,
  BlockOutlined,
  BookOutlined,
  CalendarOutlined,
  ClearOutlined,
  DashboardOutlined,
  DatabaseOutlined,
  DeploymentUnitOutlined,
  ExperimentOutlined,
  FolderOutlined,
  FunctionOutlined,
  HomeOutlined,
  KeyOutlined,
  PartitionOutlined,
  PlayCircleOutlined,
  SettingOutlined,
  TableOutlined,
  TagsOutlined,
} from "@ant-design/icons";
import { Grid, Tooltip } from "antd";
import { Suspense, useSyncExternalStore } from "react";
import { Link, NavLink, Outlet, useMatches, useNavigation } from "react-router";
import { Loading } from "@/ui/states";
import { paths } from "./paths";
import { useShownProject } from "./ProjectScope";
import { ProjectSwitcher } from "./ProjectSwitcher";
import type { RouteHandle } from "./routing";
import styles from "./Shell.module.css";
import { useText } from "./text";
import { UserMenu } from "./UserMenu";

const SECTIONS = [
  {
    home: HomeOutlined,
    notebooks: BookOutlined,
    pipelines: PartitionOutlined,
    schedules: CalendarOutlined,
    runs: PlayCircleOutlined,
    experiments: ExperimentOutlined,
    studies: AimOutlined,
    alerts: BellOutlined,
  },
  { datasets: TableOutlined, sources: DatabaseOutlined, labelling: TagsOutlined, features: FunctionOutlined },
  { models: DeploymentUnitOutlined, services: ApiOutlined },
  { templates: AppstoreOutlined, images: BlockOutlined, files: FolderOutlined, secrets: KeyOutlined },
  {
    capacity: DashboardOutlined,
    usage: BarChartOutlined,
    cleanup: ClearOutlined,
    settings: SettingOutlined,
    audit: AuditOutlined,
  },
] as const;
type KeysOf<Each> = Each extends unknown ? keyof Each : never;
type Place = KeysOf<(typeof SECTIONS)[number]>;

const SHORT_WINDOW = matchMedia("(height < 900px)");

function watchHeight(changed: () => void) {
  SHORT_WINDOW.addEventListener("change", changed);
  return () => SHORT_WINDOW.removeEventListener("change", changed);
}

export function Shell() {
  const t = useText();
  const project = useShownProject();
  const widePage = useMatches().some((match) => (match.handle as RouteHandle | undefined)?.wide);
  const narrow = Grid.useBreakpoint().xl === false || widePage;
  const short = useSyncExternalStore(watchHeight, () => SHORT_WINDOW.matches);
  // So that a laptop's window shows every place, the last section becomes one row of icons.
  const rowOfIcons = short && !narrow ? SECTIONS.at(-1) : undefined;
  const loading = useNavigation().state === "loading";

  return (
    <div className={styles.shell} data-narrow={narrow}>
      <a href="#page" className={styles.skip}>
        {t("skip")}
      </a>
      <nav className={styles.side} aria-label={t("navigation")}>
        <Link to="/" className={styles.brand} aria-label="Cubeyard">
          <img src="/static/logo.svg" alt="" width={24} height={24} />
          <span className={styles.label}>Cubeyard</span>
        </Link>
        <ProjectSwitcher />
        <div className={styles.sections}>
          {project &&
            SECTIONS.map((section, index) => (
              <ul key={index} className={section === rowOfIcons ? styles.icons : undefined}>
                {(Object.entries(section) as [Place, typeof HomeOutlined][])
                  .filter(([place]) => place !== "audit" || project.role === "owner")
                  .map(([place, Icon]) => (
                    <Tooltip
                      key={place}
                      title={(narrow || section === rowOfIcons) && t(place)}
                      placement={narrow ? "right" : "top"}
                    >
                      <li>
                        <NavLink
                          to={paths[place](project.name)}
                          end={place === "home"}
                          className={styles.item}
                          aria-label={t(place)}
                        >
                          <Icon aria-hidden />
                          <span className={styles.label}>{t(place)}</span>
                        </NavLink>
                      </li>
                    </Tooltip>
                  ))}
              </ul>
            ))}
        </div>
        <Suspense>
          <UserMenu />
        </Suspense>
      </nav>
      <main id="page" className={styles.main} tabIndex={-1} aria-busy={loading}>
        <Suspense fallback={<Loading />}>
          <Outlet />
        </Suspense>
      </main>
    </div>
  );
}
