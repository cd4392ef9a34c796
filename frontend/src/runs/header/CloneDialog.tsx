import { Form, Input, Modal } from "antd";
import { useState } from "react";
import { useNavigate } from "react-router";
import { paths } from "@/app/paths";
import { problemsOf } from "@/ui/errors";
import { ProblemList, Refusal } from "@/ui/ProblemList";
import { useCommonText } from "@/ui/text";
import type { RunView } from "../model/types";
import { useClone } from "../queries";
import { useText } from "../text";
import styles from "./header.module.css";

export function CloneDialog({ run, onClose }: { run: RunView; onClose: () => void }) {
  const t = useText();
  const common = useCommonText();
  const navigate = useNavigate();
  const clone = useClone(run.id);
  // Only what was changed is sent, so the rest stays as it was to the byte.
  const [changed, setChanged] = useState<ReadonlyMap<string, string>>(new Map());
  const parameters = Object.entries(run.parameters);
  const problems = problemsOf(clone.error);
  const problemWith = (name: string) =>
    problems.find(({ path, message }) => path.at(-1) === name || message.includes(`\`${name}\``));
  const placed = new Set(parameters.map(([name]) => problemWith(name)));

  function start() {
    clone.mutate(Object.fromEntries(changed), {
      onSuccess: (made) => void navigate(paths.run(made.run.project, made.run.id)),
    });
  }

  return (
    <Modal
      open
      title={t("clone.title", { name: run.name })}
      okText={t("clone.start")}
      cancelText={common("cancel")}
      confirmLoading={clone.isPending}
      onOk={start}
      onCancel={onClose}
    >
      <Form layout="vertical" className={styles.form}>
        <p className="quiet">{t(parameters.length ? "clone.effect" : "clone.noParameters")}</p>
        {parameters.map(([name, value], index) => {
          const problem = problemWith(name);
          return (
            <Form.Item
              key={name}
              label={name}
              htmlFor={`clone-${index}`}
              validateStatus={problem && "error"}
              help={problem && `${problem.message} ${problem.fix}`}
            >
              <Input.TextArea
                id={`clone-${index}`}
                autoSize={{ maxRows: 8 }}
                spellCheck={false}
                value={changed.get(name) ?? value}
                onChange={(event) => setChanged(new Map(changed).set(name, event.target.value))}
              />
            </Form.Item>
          );
        })}
        {problems.length ? (
          <ProblemList problems={problems.filter((problem) => !placed.has(problem))} />
        ) : (
          <Refusal error={clone.error} />
        )}
      </Form>
    </Modal>
  );
}
