import { Alert, Button } from "antd";
import { useMe } from "@/app/session";
import { Sentence } from "@/ui/Sentence";
import { usePlaces } from "@/workloads/queries";
import { useRegistries } from "./queries";
import { useText } from "./text";

/** The places that run containers, and whether what making an image needs is known to be lacking. */
export function useReadiness() {
  const places = usePlaces().data?.filter(({ way }) => way !== "process");
  const registries = useRegistries().data;
  return { places: places ?? [], lacksContainers: places?.length === 0, lacksRegistry: registries?.length === 0 };
}

/** Says what an admin has yet to set up. */
export function Readiness() {
  const t = useText();
  const isAdmin = useMe().is_admin;
  const { lacksContainers, lacksRegistry } = useReadiness();
  const register = isAdmin && <Button href="/admin/registries/list/">{t("lacks.register")}</Button>;
  return (
    <>
      {lacksRegistry && (
        <Alert
          showIcon
          type="info"
          title={t("lacks.registry")}
          description={t(isAdmin ? "lacks.registryHelp" : "lacks.registryAsk")}
          action={register}
        />
      )}
      {lacksContainers && (
        <Alert
          showIcon
          type="info"
          title={t("lacks.containers")}
          description={<Sentence text={t("lacks.containersHelp")} />}
        />
      )}
    </>
  );
}
