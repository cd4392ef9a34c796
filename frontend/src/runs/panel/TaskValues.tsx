import { Button } from "antd";
import { lazy, useState } from "react";
import { apiUrl } from "@/api/client";
import { RegisterOutput } from "@/models/RegisterOutput";
import { Section } from "@/ui/Page";
import { Loaded } from "@/ui/states";
import { useRunPage } from "../context";
import type { NodeView, RunNode } from "../model/types";
import { isInternal } from "../model/values";
import { useNode } from "../queries";
import { useText } from "../text";
import { ArtifactRow, ValueList } from "./ValueList";

const ArtifactPreview = lazy(async () => ({ default: (await import("@/results/ArtifactPreview")).ArtifactPreview }));
const ARTIFACT = "/api/v1/runs/{run}/nodes/{node}/artifacts/{name}";

export function TaskValues({ runId, node }: { runId: string; node: RunNode }) {
  return (
    <Loaded query={useNode(runId, node)}>
      {(view) => (
        <>
          <Side runId={runId} node={view} direction="inputs" />
          <Side runId={runId} node={view} direction="outputs" />
        </>
      )}
    </Loaded>
  );
}

function Side({ runId, node, direction }: { runId: string; node: NodeView; direction: "inputs" | "outputs" }) {
  const t = useText();
  const { id, attempt } = node;
  const { fromCode } = useRunPage();
  const [showsAll, setShowsAll] = useState(false);
  const { result, exit_code, ...all } = node[direction];
  const isShown = ({ name }: { name: string }) => showsAll || !fromCode || !isInternal(name);
  const [parameters, artifacts] = [all.parameters.filter(isShown), all.artifacts.filter(isShown)];
  const mayBeModel = (name: string) =>
    direction === "outputs" && node.phase === "Succeeded" && !name.startsWith("mlpipeline-") && !isInternal(name);
  const hidden = all.parameters.length + all.artifacts.length - parameters.length - artifacts.length;
  const reveal = hidden > 0 && (
    <Button size="small" type="text" className="quiet" onClick={() => setShowsAll(true)}>
      {t("values.internal", { hidden })}
    </Button>
  );
  const others = [
    { name: t("values.result"), value: result },
    { name: t("values.exitCode"), value: exit_code },
  ].filter(({ value }) => value !== null);
  const none = direction === "outputs" && !node.finished_at ? t("values.notYet") : t("values.none");
  return (
    <Section title={t(`values.${direction}`)} actions={reveal}>
      <ValueList json={fromCode} entries={[...parameters, ...others]} empty={artifacts.length ? undefined : none} />
      {artifacts.map((artifact) => (
        <ArtifactRow
          key={artifact.name}
          artifact={artifact}
          href={apiUrl(ARTIFACT, { run: runId, node: id, name: artifact.name }, { direction, attempt })}
          action={mayBeModel(artifact.name) && <RegisterOutput run={runId} task={id} artifact={artifact.name} />}
          preview={
            <ArtifactPreview runId={runId} nodeId={id} name={artifact.name} direction={direction} attempt={attempt} />
          }
        />
      ))}
    </Section>
  );
}
