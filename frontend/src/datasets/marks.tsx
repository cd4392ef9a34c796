import { PictureOutlined, TableOutlined } from "@ant-design/icons";
import type { ReactNode } from "react";
import { Link } from "react-router";
import { paths } from "@/app/paths";
import { useProject } from "@/app/session";
import type { Dataset, DatasetFile, VersionSummary } from "./queries";
import { useText } from "./text";

export const FILE_KINDS: readonly DatasetFile["kind"][] = ["image", "audio", "video", "text", "other"];

export function KindIcon({ kind }: Pick<Dataset, "kind">) {
  return kind === "table" ? <TableOutlined aria-hidden /> : <PictureOutlined aria-hidden />;
}

/** Such as "1,200 rows, 8 columns" or "310 images, 2 other files". */
export function useContents(): (version: VersionSummary) => string {
  const t = useText();
  const counted = (count: number) => ({ count, amount: count.toLocaleString() });
  return ({ row_count: rows, columns, file_kinds: kinds }) => {
    const parts = columns
      ? [t("count.rows", counted(rows ?? 0)), t("count.columns", counted(columns.length))]
      : FILE_KINDS.flatMap((kind) => (kinds[kind] ? [t(`count.${kind}`, counted(kinds[kind]))] : []));
    return parts.join(t("comma"));
  };
}

export function Origin({ origin }: Pick<VersionSummary, "origin">) {
  const [t, project] = [useText(), useProject().name];
  const { kind, path, source, run_id: run, labelling_project: labelling, feature_views: views, datasets } = origin;
  const link = (to: string, name: string) => <Link to={to}>{name}</Link>;
  const named: Record<typeof kind, ReactNode> = {
    upload: path ?? datasets.join(t("comma")),
    source: source && link(paths.source(project, source), source),
    run: run && link(paths.run(project, run), origin.run_name ?? run),
    labelling: labelling && link(paths.labellingProject(project, labelling), labelling),
    training_set: views.join(t("comma")),
  };
  return (
    <>
      {t(kind === "upload" && !path ? "origin.base" : `origin.${kind}`)} {named[kind]}
    </>
  );
}
