import { useId, useState } from "react";
import { ParameterFields, parameterProblem, type Typed } from "@/pipelines/ParameterFields";
import { FormDialog } from "@/ui/FormDialog";
import { type TerminalRequest, useOpenShell } from "./queries";
import { useText } from "./text";

/** For a task in the editor, when neither defaults nor an earlier run give all of the pipeline's parameters. */
export default function ParametersDialog({ request, onClose }: { request: TerminalRequest; onClose: () => void }) {
  const t = useText();
  const id = useId();
  const open = useOpenShell();
  const [typed, setTyped] = useState<Typed>(new Map());
  const [tried, setTried] = useState(false);
  const parameters = request.graph?.parameters ?? [];
  const name = request.graph?.tasks?.find((task) => task.id === request.task)?.name;

  function submit() {
    setTried(true);
    if (parameters.some((parameter) => parameterProblem(parameter, typed))) return;
    const values = [...typed].flatMap(([key, value]) => (value === undefined ? [] : [[key, value] as const]));
    open.mutate({ ...request, parameters: Object.fromEntries(values) });
  }

  return (
    <FormDialog
      title={t("debug.title", { name })}
      okText={t("debug.start")}
      request={open}
      fields={parameters.map((parameter) => parameter.name)}
      onSubmit={submit}
      onClose={onClose}
    >
      <p className="quiet">{t("debug.parameters")}</p>
      <ParameterFields {...{ id, parameters, typed, tried }} onChange={setTyped} refusal={open.error} />
    </FormDialog>
  );
}
