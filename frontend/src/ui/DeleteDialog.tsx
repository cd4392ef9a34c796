import type { UseMutationResult } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { Dialog, LONG_TITLE } from "./Dialog";
import { Refusal } from "./ProblemList";
import { useCommonText } from "./text";

interface DeleteDialogProps {
  title: string;
  help: string;
  okText?: string;
  removal: UseMutationResult<unknown, Error, void>;
  onClose: () => void;
  onDeleted: () => void;
  children?: ReactNode;
}

export function DeleteDialog({ title, help, okText, removal, onClose, onDeleted, children }: DeleteDialogProps) {
  const common = useCommonText();
  function cancel() {
    removal.reset();
    onClose();
  }
  return (
    <Dialog
      width={460}
      title={title}
      styles={LONG_TITLE}
      okText={okText ?? common("delete")}
      okButtonProps={{ danger: true }}
      cancelText={common("cancel")}
      confirmLoading={removal.isPending}
      onOk={() => removal.mutate(undefined, { onSuccess: onDeleted })}
      onCancel={cancel}
    >
      <p className="quiet">{help}</p>
      {children}
      <Refusal error={removal.error} />
    </Dialog>
  );
}
