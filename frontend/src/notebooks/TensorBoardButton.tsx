import { LineChartOutlined } from "@ant-design/icons";
import { Button, type ButtonProps } from "antd";
import type { Schemas } from "@/api/client";
import { useReportError } from "@/ui/errors";
import { useNeedsRole } from "@/ui/role";
import { useOpenProgram } from "@/workloads/opening";
import { useOpenTensorBoard } from "./queries";

/** Opens the user's TensorBoard for this source, and makes or starts it first if need be. */
export function TensorBoardButton({ source, ...button }: { source: Schemas["TensorboardInput"] } & ButtonProps) {
  const opening = useOpenTensorBoard();
  const open = useOpenProgram();
  const report = useReportError();
  return (
    <Button
      icon={<LineChartOutlined aria-hidden />}
      loading={opening.isPending}
      onClick={() => void opening.mutateAsync(source).then(open, report)}
      {...button}
      {...useNeedsRole()}
    />
  );
}
