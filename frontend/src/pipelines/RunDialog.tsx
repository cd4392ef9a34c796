import { Modal } from "antd";
import { Loaded } from "@/ui/states";
import { useSourceRuns, useVersion, type Version } from "./queries";
import { RunForm } from "./RunForm";
import { useText } from "./text";

export interface Part {
  /** The task's id. */
  task: string;
  name: string;
  mode: "only" | "from";
  /** The run to take inputs from, if it has them. Otherwise it is the newest that does. */
  sourceRun?: string;
}

interface RunDialogProps {
  pipelineId: number;
  version: number;
  open: boolean;
  onClose: () => void;
  partial?: Part;
  /** The pipeline's, where the page behind the dialog does not say which is meant. */
  name?: string;
}

/** The run form of a version, or of a part of it. It goes to the new run. */
export function RunDialog({ open, ...props }: RunDialogProps) {
  const t = useText();
  const { partial, version, name } = props;
  const whole = name === undefined ? t("run.title", { version }) : t("run.titleNamed", { name, version });
  return (
    <Modal
      open={open}
      title={partial ? t(`run.${partial.mode}`, { name: partial.name }) : whole}
      width={580}
      footer={null}
      mask={{ closable: false }}
      onCancel={props.onClose}
      style={{ top: 64 }}
      styles={{ title: { paddingRight: 32, overflowWrap: "anywhere" } }}
      destroyOnHidden
    >
      <Content key={`${props.pipelineId} ${version} ${partial?.task} ${partial?.mode}`} {...props} />
    </Modal>
  );
}

function Content({ pipelineId, version, partial, onClose }: Omit<RunDialogProps, "open">) {
  return (
    <Loaded query={useVersion(pipelineId, version)}>
      {(loaded) =>
        partial ? (
          <PartialForm pipelineId={pipelineId} version={loaded} part={partial} onClose={onClose} />
        ) : (
          <RunForm pipelineId={pipelineId} version={loaded} onClose={onClose} />
        )
      }
    </Loaded>
  );
}

function PartialForm({ part, ...form }: { pipelineId: number; version: Version; part: Part; onClose: () => void }) {
  const sources = useSourceRuns(form.pipelineId, form.version.number, part.task, part.mode);
  return <Loaded query={sources}>{(loaded) => <RunForm {...form} partial={{ part, sources: loaded }} />}</Loaded>;
}
