#include <cuda_fp16.h>
#include <cuda_bf16.h>
#include <cuda_runtime.h>
__device__ __noinline__ float helper(float x, int n){ for(int i=0;i<n;i++) x=x*x+1; return x;}
extern "C" __global__ void atomics(int*p,unsigned long long*q,float*f,double*d){ __shared__ int s[64]; __shared__ unsigned long long t[8]; int i=threadIdx.x;
 s[i]=0; t[i&7]=0; __syncthreads(); int a=atomicAdd(s+(p[i]&63),p[1]); a+=atomicCAS(s+1,a,3); a+=atomicExch(p+a,4); atomicMax(p+i,a); a+=atomicCAS(q+i,a,q[1]); a+=atomicAdd(q+a,q[3]); atomicAdd(f+i,1.f); a+=atomicCAS(t+(a&7),q[2],q[5]); a+=__syncthreads_count(a>3); a+=__syncthreads_or(a>7); __threadfence(); p[i]=a;}
extern "C" __global__ void textures(cudaTextureObject_t t,cudaSurfaceObject_t s,float4*o){int i=threadIdx.x; float4 a=tex1Dfetch<float4>(t,i); float4 b=tex2D<float4>(t,a.x,a.y); float c=tex3D<float>(t,b.x,b.y,b.z); float2 e=tex2DLod<float2>(t,c,b.w,a.z); float4 g=tex2Dgather<float4>(t,e.x,e.y); float4 h=surf2Dread<float4>(s,i*16,i); surf2Dwrite(g,s,i*16,1); o[i]=make_float4(a.w+h.x,h.y,h.z,h.w);}
extern "C" __global__ void converts(double*d,float*f,long long*l,int*n,__half2*h,unsigned char*c){int i=threadIdx.x; double x=d[i]; float y=f[i]; long long z=l[i]; d[i]=y+(double)z+n[i]+floor(x)+x/d[i+1]+sqrt(x)+fmin(x,d[9]); f[i]=(float)x+(float)z+floorf(y)+y/f[i+1]+__sinf(y)+fmaxf(y,2.f)+(y>3.f); l[i]=(long long)x+(long long)y+z*l[i+1]+z/l[i+2]+(z>>n[3])+min(z,l[7]); n[i]=(int)x+(int)y+n[i]/n[i+1]+__popc(n[2])+__clz(n[3])+__brev(n[4])+abs(n[5])+__byte_perm(n[6],n[7],n[8])+__sad(n[1],n[9],3)+__vaddss4(n[10],n[11])+c[i]+__mulhi(n[i],n[12]);
#if __CUDA_ARCH__>=610
 h[i]=__hfma2(h[i],h[i+1],__floats2half2_rn(y,f[7])); h[i+64]=__hadd2(__hmul2(h[3],h[i+5]),__hgt2(h[4],h[i+6])); n[i+64]=__dp4a(n[i+3],n[i+4],n[i+5])+__hbeq2(h[i+9],h[i+10]);
#endif
}
extern "C" __global__ void lanes(int*p){int i=threadIdx.x,a=p[i]; a+=__shfl_xor_sync(~0u,a,1)+__shfl_sync(~0u,a,p[1]); a+=__ballot_sync(~0u,a>2)+__any_sync(~0u,a>9)+__activemask();
#if __CUDA_ARCH__>=700
 a+=__match_any_sync(~0u,a); __nanosleep(10);
#endif
#if __CUDA_ARCH__>=800
 a+=__reduce_add_sync(~0u,a);
#endif
 p[i]=a+clock()+clock64();}
extern "C" __global__ void control(float*p,int*k,int n){int i=threadIdx.x; float x=p[i]; float loc[32]; for(int j=0;j<32;j++)loc[j]=p[j+i];
 for(int j=0;j<n;j++){ switch(k[j+i]){case 0:x+=p[3];break;case 1:x*=p[j];p[9]=1;break;case 2:x=helper(x,n);break;case 3:x-=loc[k[1]&31];break;case 4:p[j]=x;continue;case 5:x=__sinf(x);break;case 6:k[3]=2;break; case 7: k[j]=9;x=1;break;} if(x>p[5])break; while(k[i]>x){x=x*p[1]+2; if(x==7) return;} } p[i]=x;}
#if __CUDA_ARCH__>=750
extern "C" __global__ void mma(unsigned*p,float*f,double*dd,const void*map,int n){ __shared__ __align__(128) unsigned s[4096]; __shared__ unsigned long long bar; int i=threadIdx.x; unsigned sa=__cvta_generic_to_shared(s+i*4),ba=__cvta_generic_to_shared(&bar); float c[8]={}; int ic[4]={}; unsigned hc[2]={}; double dc[2]={};
 #pragma unroll 1
 for(int j=0;j<n;j++){ unsigned a[4];
#if __CUDA_ARCH__>=800
 asm volatile("cp.async.cg.shared.global [%0],[%1],16;\ncp.async.commit_group;\ncp.async.wait_group 2;"::"r"(sa+j),"l"(p+j+i));
#endif
 asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0,%1,%2,%3},[%4];":"=r"(a[0]),"=r"(a[1]),"=r"(a[2]),"=r"(a[3]):"r"(sa+j));
 asm volatile("mma.sync.aligned.m16n8k8.row.col.f16.f16.f16.f16 {%0,%1},{%2,%3},{%4},{%0,%1};":"+r"(hc[0]),"+r"(hc[1]):"r"(a[0]),"r"(a[1]),"r"(a[2]));
 asm volatile("mma.sync.aligned.m8n8k16.row.col.s32.s8.s8.s32 {%0,%1},{%2},{%3},{%0,%1};":"+r"(ic[0]),"+r"(ic[1]):"r"(a[0]),"r"(a[1]));
#if __CUDA_ARCH__>=800
#define M4(op,t,C) asm volatile(op " {%0,%1,%2,%3},{%4,%5,%6,%7},{%4,%5},{%0,%1,%2,%3};":t(C[0]),t(C[1]),t(C[2]),t(C[3]):"r"(a[0]),"r"(a[1]),"r"(a[2]),"r"(a[3]));
 M4("mma.sync.aligned.m16n8k8.row.col.f32.tf32.tf32.f32","+f",c) M4("mma.sync.aligned.m16n8k16.row.col.f32.bf16.bf16.f32","+f",c) M4("mma.sync.aligned.m16n8k32.row.col.s32.s8.s8.s32","+r",ic)
 asm volatile("mma.sp.sync.aligned.m16n8k32.row.col.f32.f16.f16.f32 {%0,%1,%2,%3},{%4,%5,%6,%7},{%4,%5,%6,%7},{%0,%1,%2,%3},%8,0;":"+f"(c[0]),"+f"(c[1]),"+f"(c[2]),"+f"(c[3]):"r"(a[0]),"r"(a[1]),"r"(a[2]),"r"(a[3]),"r"(j));
 asm volatile("mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%0,%1},{%2},{%3},{%0,%1};":"+d"(dc[0]),"+d"(dc[1]):"d"(dd[j]),"d"(dd[i]));
#endif
#if __CUDA_ARCH__>=890
 M4("mma.sync.aligned.m16n8k32.row.col.f32.e4m3.e4m3.f32","+f",c)
#endif
#if __CUDA_ARCH__>=900
 asm volatile("mbarrier.init.shared.b64 [%0],1;\nfence.proxy.async;\nmbarrier.arrive.expect_tx.shared.b64 _,[%0],128;\ncp.async.bulk.tensor.2d.shared::cluster.global.mbarrier::complete_tx::bytes [%1],[%2,{%3,%3}],[%0];\n{.reg .pred q;\nW: mbarrier.try_wait.parity.shared.b64 q,[%0],0;\n@!q bra W;}\ncp.async.bulk.global.shared::cta.bulk_group [%2],[%1],128;\ncp.async.bulk.commit_group;\ncp.async.bulk.wait_group 0;\nbarrier.cluster.arrive;\nbarrier.cluster.wait;"::"r"(ba),"r"(ba+128),"l"(map),"r"(j));
 asm volatile("stmatrix.sync.aligned.m8n8.x2.shared.b16 [%0],{%1,%2};"::"r"(sa),"r"(a[0]),"r"(a[1]));
#endif
#ifdef __CUDA_ARCH_FEAT_SM90_ALL
 asm volatile("wgmma.fence.sync.aligned;\nwgmma.mma_async.sync.aligned.m64n16k16.f32.f16.f16 {%0,%1,%2,%3,%4,%5,%6,%7},%8,%8,1,1,1,0,0;\nwgmma.mma_async.sync.aligned.m64n16k16.f32.bf16.bf16 {%0,%1,%2,%3,%4,%5,%6,%7},{%9,%10,%11,%12},%8,1,1,1,0;\nwgmma.commit_group.sync.aligned;\nwgmma.wait_group.sync.aligned 0;":"+f"(c[0]),"+f"(c[1]),"+f"(c[2]),"+f"(c[3]),"+f"(c[4]),"+f"(c[5]),"+f"(c[6]),"+f"(c[7]):"l"(map),"r"(a[0]),"r"(a[1]),"r"(a[2]),"r"(a[3]));
#endif
 } for(int j=0;j<8;j++) f[i+j*256]=c[j]+ic[j&3]+hc[j&1]+dc[j&1]; }
#endif
