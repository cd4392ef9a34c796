import { Table, type TableColumnsType } from "antd";
import { Link } from "react-router";
import { paths } from "@/app/paths";
import list from "@/runlist/runlist.module.css";
import { formatBytes } from "@/ui/format";
import { Sentence } from "@/ui/Sentence";
import { useCommonText } from "@/ui/text";
import { Time } from "@/ui/time";
import { BuildPhase } from "./BuildState";
import { DebugButton, ImageMenu } from "./buttons";
import styles from "./images.module.css";
import type { Build, Image } from "./queries";
import { shortName } from "./references";
import { useText } from "./text";

const LAYOUT = { size: "middle", rowKey: "id", tableLayout: "fixed", scroll: { x: 860 } } as const;

export function ImageTable({ images }: { images: Image[] }) {
  const t = useText();
  const common = useCommonText();
  const columns: TableColumnsType<Image> = [
    { key: "name", title: t("image"), render: (_, each) => <Name of={each} to={paths.image(each.project, each.id)} /> },
    { key: "origin", title: t("madeFrom"), width: "26%", render: (_, { build }) => <Origin build={build} /> },
    {
      key: "size",
      title: t("size"),
      width: 110,
      render: (_, { build }) => <span className="numeric">{build?.size ? formatBytes(build.size) : "–"}</span>,
    },
    { key: "created", title: t("created"), width: 160, render: (_, each) => <Made of={each} /> },
    {
      key: "actions",
      title: <span className="offscreen">{common("more")}</span>,
      width: 150,
      render: (_, image) => (
        <div className={styles.actions}>
          <DebugButton size="small" image={image.reference} />
          <ImageMenu size="small" type="text" image={image} />
        </div>
      ),
    },
  ];
  const pagination = { pageSize: 25, hideOnSinglePage: true, showSizeChanger: false };
  return <Table {...LAYOUT} className={list.list} columns={columns} dataSource={images} pagination={pagination} />;
}

export function BuildTable({ builds }: { builds: Build[] }) {
  const t = useText();
  const columns: TableColumnsType<Build> = [
    { key: "name", title: t("image"), render: (_, each) => <Name of={each} to={paths.build(each.project, each.id)} /> },
    {
      key: "state",
      title: t("state"),
      render(_, build) {
        const detail = build.phase === "Succeeded" ? "" : (build.cause ?? build.step ?? "");
        return (
          <>
            <BuildPhase build={build} />
            <div className={`truncate ${list.detail}`} title={detail}>
              <Sentence text={detail} />
            </div>
          </>
        );
      },
    },
    { key: "origin", title: t("madeFrom"), width: "22%", render: (_, build) => <Origin build={build} /> },
    { key: "created", title: t("created"), width: 160, render: (_, each) => <Made of={each} /> },
  ];
  return <Table {...LAYOUT} className={list.list} columns={columns} dataSource={builds} pagination={false} />;
}

function Name({ of: { reference, description }, to }: { of: Image | Build; to: string }) {
  return (
    <>
      <div className={list.name}>
        <Link to={to} className="truncate" title={reference}>
          {shortName(reference)}
        </Link>
      </div>
      <div className={`truncate ${list.detail}`} title={description || reference}>
        {description || <span className="mono">{reference}</span>}
      </div>
    </>
  );
}

function Origin({ build }: { build: Build | null }) {
  const t = useText();
  if (!build) return <span className="quiet">{t("madeElsewhere")}</span>;
  return (
    <>
      <div>{t(`method.${build.method}`)}</div>
      <div className={`truncate ${list.detail}`} title={build.parent}>
        {t("on", { base: shortName(build.parent) })}
      </div>
    </>
  );
}

function Made({ of }: { of: Image | Build }) {
  return (
    <>
      <Time at={of.created_at} />
      <div className={`truncate ${list.detail}`}>{of.created_by}</div>
    </>
  );
}
