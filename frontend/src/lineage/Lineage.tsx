import { ApartmentOutlined } from "@ant-design/icons";
import { lazy, Suspense } from "react";
import { Section } from "@/ui/Page";
import { Empty, Loaded, Loading } from "@/ui/states";
import { useLineage, type Graph, type Start } from "./queries";
import { useText } from "./text";

const Drawing = lazy(() => import("./Drawing"));

function Drawn({ graph }: { graph: Graph }) {
  return (
    <Suspense fallback={<Loading />}>
      <Drawing graph={graph} />
    </Suspense>
  );
}

/** The body of a tab or a panel. */
export function LineageGraph({ kind, name }: Start) {
  const t = useText();
  return (
    <Loaded query={useLineage({ kind, name })}>
      {(graph) =>
        graph.edges.length ? (
          <Drawn graph={graph} />
        ) : (
          <Empty icon={<ApartmentOutlined />} title={t("alone")} description={t("aloneHelp")} />
        )
      }
    </Loaded>
  );
}

/** On a version's page, if it is known to come from a dataset. */
export function DataOfModel({ reference }: { reference: string }) {
  const [t, graph] = [useText(), useLineage({ kind: "model", name: reference }).data];
  if (!graph?.nodes.some(({ kind }) => kind === "dataset")) return null;
  return (
    <Section title={t("ofData")}>
      <Drawn graph={graph} />
    </Section>
  );
}
