import { Button, Form, Input, Modal, Select } from "antd";
import { useState } from "react";
import { Refusal } from "@/ui/ProblemList";
import { Loaded } from "@/ui/states";
import { useCommonText } from "@/ui/text";
import { useRunPage } from "../context";
import type { NodeView, RunNode } from "../model/types";
import { useNode, useSteering } from "../queries";
import { useText } from "../text";
import styles from "./header.module.css";

export default function ApproveDialog({ waiting, onClose }: { waiting: RunNode[]; onClose: () => void }) {
  const t = useText();
  const { selected } = useRunPage();
  // Held from the opening on, so that a step which begins to wait meanwhile is never approved in its place.
  const [node, setNode] = useState(waiting.find((each) => each.id === selected?.node?.id) ?? waiting[0]);
  if (!node) return null;
  return (
    <Modal open title={t("approve.title", { name: node.label })} onCancel={onClose} footer={null}>
      {waiting.length > 1 && (
        <Select
          className={styles.stepChoice}
          aria-label={t("approve.step")}
          value={node.id}
          onChange={(id) => setNode(waiting.find((each) => each.id === id))}
          options={waiting.map(({ id, label }) => ({ value: id, label }))}
        />
      )}
      <Approval key={node.number} node={node} onClose={onClose} />
    </Modal>
  );
}

function Approval({ node, onClose }: { node: RunNode; onClose: () => void }) {
  const query = useNode(useRunPage().run.id, node);
  return <Loaded query={query}>{(view) => <ApprovalForm node={view} onClose={onClose} />}</Loaded>;
}

function ApprovalForm({ node, onClose }: { node: NodeView; onClose: () => void }) {
  const t = useText();
  const common = useCommonText();
  const steering = useSteering(useRunPage().run.id);
  const given = new Map(node.inputs.parameters.map((input) => [input.name, input]));
  // Argo puts the choices and the help of an output on the input of the same name.
  const asked = node.outputs.parameters.map((output) => ({
    ...output,
    enum: output.enum.length ? output.enum : (given.get(output.name)?.enum ?? []),
    description: output.description || given.get(output.name)?.description,
  }));
  const notes = node.inputs.parameters.filter(({ name, value }) => value && !asked.some((each) => each.name === name));
  const busy = (verb: string) => steering.isPending && steering.variables.verb === verb;

  function approve(values: Record<number, string | undefined>) {
    const parameters = Object.fromEntries(asked.map(({ name }, index) => [name, values[index] ?? ""]));
    steering.mutate({ verb: "resume", task: node.id, parameters }, { onSuccess: onClose });
  }

  return (
    <Form name="approval" layout="vertical" onFinish={approve} className={styles.form}>
      <p className="quiet">{t("approve.effect")}</p>
      {notes.map(({ name, value }) => (
        <blockquote key={name} className={styles.note}>
          {name !== "message" && <span className="quiet">{name}: </span>}
          {value}
        </blockquote>
      ))}
      {asked.map((parameter, index) => (
        <Form.Item
          key={parameter.name}
          name={String(index)}
          label={parameter.name}
          extra={parameter.description}
          initialValue={parameter.default ?? undefined}
          rules={[{ required: parameter.default === null, message: t("approve.required") }]}
        >
          {parameter.enum.length ? (
            <Select options={parameter.enum.map((value) => ({ value }))} />
          ) : (
            <Input.TextArea autoSize={{ maxRows: 8 }} />
          )}
        </Form.Item>
      ))}
      <Refusal error={steering.error} />
      <div className={styles.buttons}>
        <Button danger loading={busy("stop")} onClick={() => steering.mutate({ verb: "stop" }, { onSuccess: onClose })}>
          {t("approve.reject")}
        </Button>
        <span className={styles.gap} />
        <Button onClick={onClose}>{common("cancel")}</Button>
        <Button type="primary" htmlType="submit" loading={busy("resume")}>
          {t("actions.approve")}
        </Button>
      </div>
    </Form>
  );
}
