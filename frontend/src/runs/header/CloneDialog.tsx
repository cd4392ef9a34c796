import { Form, Modal } from "antd";
import { useId, useState } from "react";
import { useNavigate } from "react-router";
import { paths } from "@/app/paths";
import { ParameterFields, parameterProblem, type Typed } from "@/pipelines/ParameterFields";
import type { Parameter } from "@/pipelines/queries";
import { runTitle } from "@/ui/format";
import { Refusal } from "@/ui/ProblemList";
import { Loading } from "@/ui/states";
import { useCommonText } from "@/ui/text";
import type { RunView } from "../model/types";
import { useClone, useDeclaredParameters } from "../queries";
import { useText } from "../text";
import styles from "./header.module.css";

export default function CloneDialog({ run, onClose }: { run: RunView; onClose: () => void }) {
  const t = useText();
  const common = useCommonText();
  const navigate = useNavigate();
  const id = useId();
  const clone = useClone(run.id);
  const declared = useDeclaredParameters(run);
  const [typed, setTyped] = useState<Typed>(new Map());
  // A pipeline knows the types of its parameters. Without one, they are text.
  const parameters = Object.entries(run.parameters).map(([name, value]): Parameter => {
    const known = declared.data?.find((each) => each.name === name);
    return known ? { ...known, default: value || null } : { name, type: "text", default: value };
  });

  function start() {
    const faulty = parameters.findIndex((each) => typed.has(each.name) && parameterProblem(each, typed));
    if (faulty >= 0) return document.getElementById(`${id}-${faulty}`)?.focus();
    // Only what was changed is sent, so the rest stays as it was to the byte.
    const changed = [...typed].flatMap(([name, value]) => (value === undefined ? [] : [[name, value] as const]));
    clone.mutate(Object.fromEntries(changed), {
      onSuccess: (made) => void navigate(paths.run(made.run.project, made.run.id)),
    });
  }

  return (
    <Modal
      open
      title={t("clone.title", { name: runTitle(run) })}
      okText={t("clone.start")}
      cancelText={common("cancel")}
      mask={{ closable: false }}
      confirmLoading={clone.isPending}
      onOk={start}
      onCancel={onClose}
    >
      <Form layout="vertical" className={styles.form}>
        <p className="quiet">{t(parameters.length ? "clone.effect" : "clone.noParameters")}</p>
        {declared.isLoading ? (
          <Loading />
        ) : (
          <ParameterFields {...{ id, parameters, typed }} onChange={setTyped} tried={false} refusal={clone.error} />
        )}
        <Refusal error={clone.error} />
      </Form>
    </Modal>
  );
}
