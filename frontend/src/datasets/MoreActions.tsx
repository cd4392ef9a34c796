import { useQueryClient } from "@tanstack/react-query";
import { useNavigate } from "react-router";
import { paths } from "@/app/paths";
import { useProject } from "@/app/session";
import { MoreActions as Menu } from "@/ui/MoreActions";
import { type Target, useDelete, useDescribe } from "./queries";
import { useText } from "./text";

export function MoreActions({ target, description }: { target: Target; description: string }) {
  const [t, project, navigate, client] = [useText(), useProject().name, useNavigate(), useQueryClient()];
  const { dataset, number } = target;
  const name = number ? `${dataset}@${number}` : dataset;

  async function leave() {
    await client.invalidateQueries({ queryKey: ["datasets"], refetchType: "none" });
    if (!number) return navigate(paths.datasets(project), { replace: true });
    // Which version is the newest is learnt first, so that nothing asks for the one that has gone.
    const own = ["datasets", { project, dataset }];
    await client.refetchQueries({ queryKey: own, exact: true });
    await navigate(paths.dataset(project, dataset, { tab: "versions" }), { replace: true });
    await client.refetchQueries({ queryKey: [...own, "versions"], type: "active" });
  }

  const deletion = {
    title: t("delete.title", { name }),
    help: t(number ? "delete.version" : "delete.dataset"),
    removal: useDelete(target),
    onDeleted: () => void leave(),
  };
  const rowLabel = number ? t("actionsOf", { name }) : undefined;
  return <Menu description={description} saving={useDescribe(target)} deletion={deletion} rowLabel={rowLabel} />;
}
