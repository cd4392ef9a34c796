import { BugOutlined, CloseOutlined, ForwardOutlined } from "@ant-design/icons";
import { Button } from "antd";
import { useState, type ReactNode } from "react";
import { Link } from "react-router";
import type { Schemas } from "@/api/client";
import { paths } from "@/app/paths";
import { useCan, useProject } from "@/app/session";
import { ProblemList } from "@/ui/ProblemList";
import { useCommonText } from "@/ui/text";
import { useFieldName } from "../fieldNames";
import type { Version } from "../queries";
import { RunDialog, type Part } from "../RunDialog";
import { useText } from "../text";
import styles from "./graph.module.css";
import { NodeIcon } from "./nodes";
import type { OutlineNode } from "./placing";
import { useSpecOf } from "./specs";

type Task = Schemas["GraphTask"];
type Value = NonNullable<Task["arguments"]>[string];
type Fact = [label: string, value: ReactNode];

const SIGNS = {
  equals: "=",
  not_equals: "≠",
  less: "<",
  less_or_equal: "≤",
  greater: ">",
  greater_or_equal: "≥",
};

interface TaskDetailsProps {
  pipelineId: number;
  version: Version;
  outline: OutlineNode;
  onClose: () => void;
}

export function TaskDetails({ pipelineId, version, outline, onClose }: TaskDetailsProps) {
  const [t, common] = [useText(), useCommonText()];
  const project = useProject().name;
  const disabled = !useCan("developer");
  const spec = useSpecOf(outline.job_template);
  const [part, setPart] = useState<Part>();
  const tasks = version.graph?.tasks ?? [];
  const task = tasks.find(({ id }) => id === outline.task);
  const pinned = outline.job_template;
  return (
    <aside className={styles.details} aria-label={t("node.details")}>
      <header>
        <NodeIcon outline={outline} spec={spec} />
        <div className={styles.words}>
          <h2>{outline.title}</h2>
          {pinned && (
            <Link to={paths.template(project, pinned.scope, pinned.name, { version: pinned.version })}>
              {spec?.title || pinned.name} · v{pinned.version}
            </Link>
          )}
        </div>
        <Button type="text" icon={<CloseOutlined aria-hidden />} aria-label={common("close")} onClick={onClose} />
      </header>
      <div className={styles.facts}>
        {task && <ProblemList problems={version.problems.filter((problem) => problem.task === task.id)} />}
        {task ? <DrawnFacts task={task} tasks={tasks} /> : <UploadedFacts outline={outline} />}
      </div>
      {task && (
        <footer>
          <Button
            icon={<BugOutlined aria-hidden />}
            disabled={disabled}
            onClick={() => setPart({ task: task.id, name: task.name, mode: "only" })}
          >
            {t("node.debug")}
          </Button>
          <Button
            icon={<ForwardOutlined aria-hidden />}
            disabled={disabled}
            onClick={() => setPart({ task: task.id, name: task.name, mode: "from" })}
          >
            {t("node.runFrom")}
          </Button>
        </footer>
      )}
      {part && (
        <RunDialog
          open
          pipelineId={pipelineId}
          version={version.number}
          partial={part}
          onClose={() => setPart(undefined)}
        />
      )}
    </aside>
  );
}

function Facts({ title, facts }: { title: string; facts: Fact[] }) {
  const present = facts.filter(([, value]) => value);
  if (!present.length) return null;
  return (
    <section>
      <h3>{title}</h3>
      <dl>
        {present.map(([label, value], index) => (
          <div key={index}>
            <dt>{label}</dt>
            <dd>{value}</dd>
          </div>
        ))}
      </dl>
    </section>
  );
}

function UploadedFacts({ outline }: { outline: OutlineNode }) {
  const t = useText();
  const fieldName = useFieldName();
  const facts: Fact[] = [
    [fieldName("name"), outline.name],
    [fieldName("template"), outline.template],
    [fieldName("type"), outline.type],
    [fieldName("loop"), outline.loop && t("node.yes")],
    [fieldName("condition"), outline.conditional && t("node.yes")],
  ];
  return <Facts title={t("node.settings")} facts={facts} />;
}

function DrawnFacts({ task, tasks }: { task: Task; tasks: Task[] }) {
  const t = useText();
  const fieldName = useFieldName();
  const spec = useSpecOf(task.template);
  const nameOf = (id: string) => tasks.find((each) => each.id === id)?.name ?? id;

  function shown(value: Value): ReactNode {
    if (value.kind === "text") return <code>{value.text || '""'}</code>;
    if (value.kind === "file") return <code>{value.path}</code>;
    if (value.kind === "output") return <mark>{`${nameOf(value.task)} / ${value.output}`}</mark>;
    return <mark>{value.kind === "item" ? t("node.item") : t("node.parameter", { name: value.name })}</mark>;
  }

  const labelled = (values: Record<string, Value> = {}, declared: { name: string; label?: string }[] = []) =>
    Object.entries(values).map(([name, value]): Fact => [
      declared.find((each) => each.name === name)?.label || name,
      shown(value),
    ]);
  const { condition, loop, resources } = task;
  const sign = ({ operator }: NonNullable<Task["condition"]>) =>
    operator === "contains" || operator === "not_contains" ? t(`node.${operator}`) : SIGNS[operator];
  const settings = Object.entries<ReactNode>({
    after: task.after?.map(nameOf).join(", "),
    condition: condition && (
      <>
        {shown(condition.left)} {sign(condition)} {shown(condition.right)}
      </>
    ),
    loop: loop && shown(loop.items),
    parallelism: loop?.parallelism,
    ...resources,
    mounts: task.mounts?.map(({ claim, path }) => `${claim} → ${path}`).join("\n"),
    retries: task.retries,
    timeout_seconds: task.timeout_seconds,
    cache: task.cache && t("node.yes"),
    skip: task.skip && t("node.yes"),
  }).map(([field, value]): Fact => [fieldName(field), value]);
  const [given, inputs] = [labelled(task.arguments, spec?.arguments), labelled(task.inputs, spec?.inputs)];
  return (
    <>
      <Facts title={t("node.inputs")} facts={inputs} />
      <Facts title={t("node.arguments")} facts={given} />
      {!given.length && <span className="quiet">{t("node.defaults")}</span>}
      <Facts title={t("node.settings")} facts={settings} />
    </>
  );
}
