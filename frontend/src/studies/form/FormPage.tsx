import { Button } from "antd";
import { useState } from "react";
import { useLocation, useSearchParams } from "react-router";
import { paths } from "@/app/paths";
import { useProject } from "@/app/session";
import { Page } from "@/ui/Page";
import { ProblemList } from "@/ui/ProblemList";
import { Loaded } from "@/ui/states";
import { parseExact } from "../exactJson";
import { useDefinition, type Imported } from "../queries";
import { useText } from "../text";
import { partOf, type Document } from "./draft";
import { EXAMPLE } from "./example";
import { StudyForm } from "./StudyForm";
import { useFormText } from "./text";

/** It starts blank, from the study in `?from=`, or from a file that the import dialog has put into the location's state. */
export function FormPage() {
  const [t, words] = [useFormText(), useText()];
  const project = useProject().name;
  const from = Number(useSearchParams()[0].get("from"));
  const imported = useLocation().state as Imported | null;
  const [example, setExample] = useState(false);
  const [edited, setEdited] = useState(false);
  const start = example ? EXAMPLE : partOf(parseExact(imported?.document ?? "{}"));
  const offer = !from && !imported && !example && !edited && (
    <Button onClick={() => setExample(true)}>{t("example")}</Button>
  );
  return (
    <Page title={words("list.new")} trail={[{ label: words("title"), to: paths.studies(project) }]} actions={offer}>
      <ProblemList problems={imported?.problems.filter(({ severity }) => severity === "warning") ?? []} />
      {from > 0 ? (
        <Copy from={from} />
      ) : (
        <StudyForm key={String(example)} start={start} onEdit={() => setEdited(true)} />
      )}
    </Page>
  );
}

/** With the same seed, a copy would only try the same values again. */
function withoutSeed(document: Document): Document {
  return { ...document, sampler: { ...partOf(document.sampler), seed: undefined } };
}

function Copy({ from }: { from: number }) {
  return (
    <Loaded query={useDefinition(from)}>{(text) => <StudyForm start={withoutSeed(partOf(parseExact(text)))} />}</Loaded>
  );
}
