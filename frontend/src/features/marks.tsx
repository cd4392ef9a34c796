import { Link } from "react-router";
import { paths } from "@/app/paths";
import { useProject } from "@/app/session";
import { phaseLook, StateTag } from "@/ui/Phase";
import type { FeatureView } from "./queries";
import { useText } from "./text";

const LIKE = { fresh: "Succeeded", stale: "Pending", never: "Omitted" };

export function FreshnessTag({ view: { freshness } }: { view: FeatureView }) {
  const look = phaseLook(freshness.reason === "failed" ? "Failed" : LIKE[freshness.state]);
  return <StateTag phase={freshness.state} look={look} name={useText()(`reason.${freshness.reason}`)} />;
}

export function DataLink({ view: { dataset, source, table } }: { view: FeatureView }) {
  const [t, project] = [useText(), useProject().name];
  if (source) return <Link to={paths.source(project, source)}>{`${source} · ${table ?? t("view.query")}`}</Link>;
  const [name = "", version = "latest"] = dataset?.split("@") ?? [];
  return <Link to={paths.datasetVersion(project, name, version)}>{dataset}</Link>;
}
