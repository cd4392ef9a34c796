import { UnsavedChanges } from "@/images/UnsavedChanges";
import { Dialog, LONG_TITLE } from "@/ui/Dialog";
import { Refusal } from "@/ui/ProblemList";
import { isAtRest, useVerb, type Verb, type Workload } from "./queries";
import { useText } from "./text";

export type Ending = Exclude<Verb, "start">;

interface EndDialogProps {
  workload: Workload;
  verb: Ending;
  onClose: () => void;
  onDone: () => void;
}

/** Says what a stop, a restart or a deletion costs, before it is done. */
export function EndDialog({ workload, verb, onClose, onDone }: EndDialogProps) {
  const t = useText();
  const request = useVerb(workload.id);
  const { id, name, kind, phase, owner, is_mine: isMine } = workload;
  const isShell = kind === "image-shell";
  const effects = [
    !isMine && owner && t("end.theirs", { owner }),
    !isAtRest(workload) && (isShell ? t("end.unsaved") : (workload.loss ?? t("end.running"))),
    t("end.filesStay"),
  ];
  return (
    <Dialog
      width={480}
      title={t(`end.${verb}`, { name })}
      styles={LONG_TITLE}
      okText={t(`actions.${verb}`)}
      okButtonProps={{ danger: true }}
      confirmLoading={request.isPending}
      onOk={() => request.mutateAsync(verb).then(onDone, () => undefined)}
      onCancel={onClose}
    >
      <p className="quiet">{effects.filter(Boolean).join(" ")}</p>
      {isShell && isMine && phase === "Running" && <UnsavedChanges shell={id} />}
      <Refusal error={request.error} />
    </Dialog>
  );
}
