import { Alert, Button } from "antd";
import type { ReactNode } from "react";
import { apiUrl, type Schemas } from "@/api/client";
import { useProject } from "@/app/session";
import { OperationFailure, OperationProgress, OperationStatus } from "@/operations/OperationStatus";
import { type Operation, useOperation, useUnfinished } from "@/operations/queries";
import { useAddress } from "@/ui/address";
import { useReportError } from "@/ui/errors";
import { ProblemList, Refusal } from "@/ui/ProblemList";
import { useNeedsRole } from "@/ui/role";
import { useCommonText } from "@/ui/text";
import styles from "./labelling.module.css";
import { DatasetLink, splitReference } from "./marks";
import { type Labelling, useImport, useListAgain, useRefresh } from "./queries";
import { useText } from "./text";

export interface StartProps {
  labelling: Labelling;
  onStarted: (operation: Operation, importing?: Schemas["LabelImportInput"]) => void;
  onClose: () => void;
}

/** What an import, an export or a pre-labelling has done. */
interface Outcome {
  items: number;
  annotations: number;
  dataset?: string;
  file?: string | null;
  model?: string | null;
  kept?: number;
  labels_added?: string[];
  problem_count?: number;
  problems?: { place: string; message: string }[];
}

/** Until the items are listed. */
export function Listing({ labelling }: { labelling: Labelling }) {
  const [t, needsRole, again, onError] = [useText(), useNeedsRole(), useListAgain(labelling.name), useReportError()];
  const { operation, busy, cancel } = useOperation(useProject().name, labelling.operation ?? undefined, {
    onEnded: useRefresh(),
  });
  if (busy || operation?.result) return operation && <OperationProgress operation={operation} onCancel={cancel} />;
  return (
    <div className={styles.listing}>
      {operation && <OperationFailure operation={operation} />}
      <Button loading={again.isPending} onClick={() => again.mutate(undefined, { onError })} {...needsRole}>
        {t("listAgain")}
      </Button>
    </div>
  );
}

interface OperationsProps extends Omit<StartProps, "onClose"> {
  /** To ask again with the answer to a question about its file. */
  lastImport?: Schemas["LabelImportInput"];
}

/** The operation in the address, to its outcome, and any other that is under way. */
export function Operations({ labelling, lastImport, onStarted }: OperationsProps) {
  const [project, onEnded, [address, change]] = [useProject().name, useRefresh(), useAddress()];
  const [own, importing] = [address.get("operation") ?? undefined, useImport(labelling.name)];
  const { operation, error, busy, cancel } = useOperation(project, own, { onEnded });
  const others = useUnfinished(project, `labelling-projects/${labelling.name}`).data?.items.filter(
    ({ id }) => id !== own,
  );

  function choose(options: Record<string, unknown>) {
    if (!lastImport) return;
    const request = { ...lastImport, options: { ...lastImport.options, ...options } };
    importing.mutate(request, { onSuccess: (started) => onStarted(started, request) });
  }

  return (
    <>
      {busy && operation && <OperationProgress operation={operation} onCancel={cancel} />}
      {operation && <OperationFailure operation={operation} onChoice={lastImport && choose} />}
      {operation?.result && (
        <Report
          key={own}
          kind={operation.kind}
          outcome={operation.result as unknown as Outcome}
          onClose={() => change({ operation: null })}
        />
      )}
      <Refusal error={importing.error ?? error} />
      {others?.map(({ id }) => (
        <OperationStatus key={id} {...{ project, id, onEnded }} />
      ))}
    </>
  );
}

function Report({ kind, outcome, onClose }: { kind: string; outcome: Outcome; onClose: () => void }) {
  const [t, common, project] = [useText(), useCommonText(), useProject().name];
  const {
    items: count,
    dataset: reference,
    file,
    kept,
    labels_added: added,
    problems = [],
    problem_count: faults = 0,
  } = outcome;
  let title: ReactNode = t(kind.endsWith("import") ? "import.done" : "prelabel.done", { count });
  let download: ReactNode;
  if (kind.endsWith("export") && reference) {
    const [dataset, version] = splitReference(reference);
    const route = "/api/v1/projects/{project}/datasets/{dataset}/versions/{version}/file";
    title = (
      <>
        {t("export.done", { count })} <DatasetLink reference={reference} />
      </>
    );
    download = file && (
      <Button size="small" download href={apiUrl(route, { project, dataset, version }, { path: file })}>
        {common("download")} {file}
      </Button>
    );
  }
  const notes = [
    kept && t("import.kept", { count: kept }),
    added?.length && t("import.added", { names: added.join(", ") }),
    faults > problems.length && t("moreProblems", { shown: problems.length, all: faults }),
  ].filter(Boolean);
  return (
    <>
      <Alert
        showIcon
        type="success"
        closable={{ onClose, "aria-label": common("close") }}
        title={title}
        description={notes.join(" ") || undefined}
        action={download}
      />
      <ProblemList
        problems={problems.map(({ place, message }) => ({ message: `${place}: ${message}`, severity: "warning" }))}
      />
    </>
  );
}
