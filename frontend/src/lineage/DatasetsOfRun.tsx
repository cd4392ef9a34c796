import { ExportOutlined, TableOutlined } from "@ant-design/icons";
import { Fragment } from "react";
import { Link } from "react-router";
import { useProject } from "@/app/session";
import { Fact } from "@/ui/Facts";
import { addressOf, useLineage } from "./queries";
import { useText } from "./text";

const SHOWN = 3;
const SIDES = [
  ["upstream", "used", TableOutlined],
  ["downstream", "published", ExportOutlined],
] as const;

/** Among a run's facts. They are read again whenever `moment` changes. */
export function DatasetsOfRun({ run, moment }: { run: string; moment: string }) {
  const [t, project] = [useText(), useProject().name];
  const { nodes = [], edges = [] } = useLineage({ kind: "run", name: run, depth: 1 }, moment).data ?? {};
  return SIDES.map(([side, label, Icon]) => {
    const linked = new Set(edges.map((edge) => (side === "upstream" ? edge.source : edge.target)));
    const datasets = nodes.filter(({ id, kind }) => kind === "dataset" && linked.has(id));
    return (
      datasets.length > 0 && (
        <Fact key={side} icon={<Icon />} label={t(label)}>
          {datasets.slice(0, SHOWN).map((each, place) => (
            <Fragment key={each.id}>
              {place > 0 && ", "}
              {each.exists ? <Link to={addressOf(project, each)}>{each.title}</Link> : each.title}
            </Fragment>
          ))}
          {datasets.length > SHOWN && ` ${t("more", { count: datasets.length - SHOWN })}`}
        </Fact>
      )
    );
  });
}
