import { CompassOutlined } from "@ant-design/icons";
import { Button } from "antd";
import { useNavigate, useRouteError } from "react-router";
import { Empty, Failure } from "@/ui/states";
import { paths } from "./paths";
import { useText } from "./text";

export function NotFound({ title }: { title?: string }) {
  const t = useText();
  const navigate = useNavigate();
  return (
    <Empty icon={<CompassOutlined />} title={title ?? t("noPage")} description={t("checkAddress")}>
      <Button onClick={() => navigate(paths.projects())}>{t("allProjects")}</Button>
    </Empty>
  );
}

/** Reloading also mends the commonest cause: an upgrade has replaced the files that this page was loading. */
export function RouteFailure() {
  return <Failure error={useRouteError()} onRetry={() => location.reload()} />;
}
