import { Form } from "antd";
import { type ReactNode, useId } from "react";
import { Dialog, LONG_TITLE } from "./Dialog";
import { problemsOf } from "./errors";
import { ProblemList, Refusal } from "./ProblemList";

interface FormDialogProps {
  title: string;
  okText: string;
  width?: number;
  request: { isPending: boolean; error: unknown };
  /** Those that show their own `fieldError`. Any other refusal is shown below the form. */
  fields: readonly string[];
  /** Something that is needed is still missing. */
  incomplete?: boolean;
  onSubmit: () => void;
  onClose: () => void;
  children: ReactNode;
}

/** A dialog whose form is sent by its button or by Enter. */
export function FormDialog({ request, fields, incomplete, onSubmit, onClose, children, ...dialog }: FormDialogProps) {
  const form = useId();
  const problems = problemsOf(request.error);
  const unplaced = problems.filter(({ path }) => !fields.includes(String(path.at(-1))));
  return (
    <Dialog
      {...dialog}
      centered
      styles={LONG_TITLE}
      mask={{ closable: false }}
      okButtonProps={{ htmlType: "submit", form, disabled: incomplete }}
      confirmLoading={request.isPending}
      onCancel={onClose}
    >
      <Form id={form} layout="vertical" onFinish={() => incomplete || request.isPending || onSubmit()}>
        {children}
        {problems.length ? <ProblemList problems={unplaced} /> : <Refusal error={request.error} />}
      </Form>
    </Dialog>
  );
}
